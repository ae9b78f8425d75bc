/* One point's figures. */
#ifndef CX_ANALYZE_SUMMARY_H
#define CX_ANALYZE_SUMMARY_H

#include "analyze/index.h"

struct summary summary_of(const struct index *index, size_t point);
/* The log of one point's statistic alone, for timings that cannot be paired. Its error comes from
 * the replicates if there are several, else from batches of the one series (to allow for
 * autocorrelation), else from a given standard deviation. */
struct location summary_locate(const struct index *index, size_t point, enum statistic statistic);

#endif
