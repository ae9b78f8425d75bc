/* Searches a run for anomalies that the user did not ask about. */
#ifndef CX_ANALYZE_FINDINGS_FINDINGS_H
#define CX_ANALYZE_FINDINGS_FINDINGS_H

#include "analyze/findings/kind.h"
#include "analyze/index.h"

/* Every kind in EACH_FINDING, and then NULL. */
extern const struct finding_kind *const finding_kinds[];

/* Adds the findings, merged over points and ranked, to an analysis that has everything else. */
void findings_search(const struct index *index, struct analysis *analysis);

#endif
