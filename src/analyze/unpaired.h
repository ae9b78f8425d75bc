/* Estimates one point's statistic alone, for timings that cannot be paired. */
#ifndef CX_ANALYZE_UNPAIRED_H
#define CX_ANALYZE_UNPAIRED_H

#include "analyze/index.h"

/* The result is a log. Its error comes from the replicates if there are several, else from batches
 * of the one series (to allow for autocorrelation), else from a given standard deviation. */
struct location unpaired_locate(const struct index *index, size_t point, enum statistic statistic);

#endif
