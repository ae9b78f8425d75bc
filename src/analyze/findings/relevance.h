/* Which findings are worth reading. Every real series has some pattern, and a reader who is shown
 * them all stops looking. */
#ifndef CX_ANALYZE_FINDINGS_RELEVANCE_H
#define CX_ANALYZE_FINDINGS_RELEVANCE_H

#include "analyze/findings/findings.h"

int relevance_compare_points(const void *left, const void *right);
/* The finding's points must be sorted by that function. */
bool relevance_is_notable(const struct search *search, const struct finding_kind *kind,
                          const struct finding *finding);

#endif
