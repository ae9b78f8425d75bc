/* A point's figure by itself, for imported timings in which there is nothing to pair. */
#ifndef CX_ANALYZE_UNPAIRED_H
#define CX_ANALYZE_UNPAIRED_H

#include "analyze/index.h"

/* On a log scale. The error is across replicates where there are several; else across batches of
 * the one series, which allows for autocorrelation; else from a summary's standard deviation. */
struct location unpaired_locate(const struct index *index, size_t point, enum statistic statistic);

#endif
