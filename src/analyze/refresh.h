/* What a refresh costs the next call: one test for a whole sweep over `refresh`. */
#ifndef CX_ANALYZE_REFRESH_H
#define CX_ANALYZE_REFRESH_H

#include "analyze/index.h"

/* One cost for each set of points that differ in `refresh` alone and refresh at all. */
void refresh_find_costs(const struct index *index, struct analysis *analysis);

#endif
