/* Paired ratios, and verdicts that hold for all of a run's comparisons together. */
#ifndef CX_ANALYZE_COMPARE_H
#define CX_ANALYZE_COMPARE_H

#include "analyze/index.h"

/* A pair with an unmeasured side gets no comparison. */
void compare_pairs(const struct index *index, struct analysis *analysis);

/* The pair's log ratio, with a standard error from the spread between replicates. */
struct location compare_locate(const struct index *index, const struct pair *pair,
                               enum statistic statistic);
enum verdict compare_verdict(struct estimate ratio, double threshold);
/* Whether the statistic's samples may have ended before the device did. */
bool compare_is_unsynchronized(const struct point *point, enum statistic statistic);
/* Adds to each comparison the ratios of the series other than time, such as memory. */
void compare_series(const struct index *index, struct analysis *analysis);

#endif
