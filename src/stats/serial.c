#include "stats/serial.h"

#include <math.h>

#include "stats/describe.h"
#include "util/mem.h"

enum { FEWEST_BATCHES = 4, MOST_BATCHES = 20, INDEPENDENT_PER_BATCH = 10, LEAST_BATCH = 5 };

double stats_persistence(const double *series, size_t count)
{
    double raw = stats_lag1_autocorrelation(series, count);

    return isfinite(raw) ? CLAMP(raw + (1 + 4 * raw) / (double)count, 0, 0.99) : 0;
}

static struct location locate_batches(const double *series, size_t count, size_t batches)
{
    double means[MOST_BATCHES];

    for (size_t i = 0; i < batches; i++)
        means[i] = stats_mean(series + count * i / batches,
                              count * (i + 1) / batches - count * i / batches);
    return stats_locate(means, batches);
}

double stats_long_run_variance(const double *series, size_t count)
{
    double persistence = stats_persistence(series, count), sd = stats_sd(series, count);
    double modelled = sd * sd * (1 + persistence) / (1 - persistence);
    double error = locate_batches(series, count, MIN(count / LEAST_BATCH, MOST_BATCHES)).error;

    return fmax(modelled, error * error * (double)count);
}

size_t stats_batch_count(const double *series, size_t count)
{
    double persistence = stats_persistence(series, count);
    size_t wanted =
        (size_t)((double)count * (1 - persistence) / (1 + persistence) / INDEPENDENT_PER_BATCH);

    /* The lag-1 correlation misses slow changes under fast noise, so never use over ten batches. */
    return MIN(CLAMP(wanted, FEWEST_BATCHES, MOST_BATCHES / 2), count);
}

struct location stats_locate_series(const double *series, size_t count)
{
    struct location location = locate_batches(series, count, stats_batch_count(series, count));

    location.centre = stats_mean(series, count);
    return location;
}
