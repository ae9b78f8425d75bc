/* Series whose values depend on the ones before. */
#ifndef CX_STATS_SERIAL_H
#define CX_STATS_SERIAL_H

#include "stats/interval.h"

/* The lag-1 autocorrelation, corrected for its bias in short series and kept within 0..0.99. */
double stats_persistence(const double *series, size_t count);
/* Count times the variance of the mean, for a long series. It is estimated from an AR(1) model and
 * from batch means, and the larger is returned. For independent values it is their variance. */
double stats_long_run_variance(const double *series, size_t count);
/* Into how many consecutive batches the series can be cut so that they are nearly independent. */
size_t stats_batch_count(const double *series, size_t count);
/* The mean of the series, with an error from those batches. */
struct location stats_locate_series(const double *series, size_t count);

#endif
