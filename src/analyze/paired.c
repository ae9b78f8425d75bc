#include "analyze/paired.h"

#include <math.h>

#include "stats/describe.h"
#include "util/mem.h"

/* Cut from each end of a replicate's pairs, which leaves their middle half. A pair in which one
 * side was disturbed must not move its replicate's reading. */
static const double TRIM = 0.25;
/* The scatter is this quantile of the pairs' distances from their centre. It is just above the
 * median, so that of four pairs one wild one still counts for nothing. */
static const double SCATTER_QUANTILE = 0.6;
enum { FEWEST_FOR_SCATTER = 4 };
/* A run that stops once it looks precise is more often one whose spread was small by luck. Without
 * this, tests/unit/calibration.c finds that a 95% interval covers the truth in 92% of such runs. */
static const double ALPHA_AFTER_STOPPING = 0.6;

void paired_add(struct paired_values *values, int64_t replicate, double own, double other)
{
    if (!isnan(own) && !isnan(other))
        APPEND(values->items, values->count,
               (struct paired_value){.replicate = replicate, .own = own, .other = other});
}

/* A mean has to keep its rare slow samples, so nothing is trimmed from it, and it is not weighted.
 */
static struct reading reading_of_means(const struct paired_value *pairs, size_t count)
{
    double own = 0, other = 0;

    for (size_t i = 0; i < count; i++) {
        own += pairs[i].own;
        other += pairs[i].other;
    }
    return (struct reading){.replicate = pairs->replicate,
                            .log_ratio = log_time(own) - log_time(other),
                            .difference = (own - other) / (double)count};
}

static struct reading trimmed_reading(const struct paired_value *pairs, size_t count, bool weighted)
{
    struct reading reading = {.replicate = pairs->replicate};
    double *values = NEW(double, count);

    for (size_t i = 0; i < count; i++)
        values[i] = pairs[i].own - pairs[i].other;
    reading.difference = stats_trimmed_mean(values, count, TRIM);
    for (size_t i = 0; i < count; i++)
        values[i] = log_time(pairs[i].own) - log_time(pairs[i].other);
    reading.log_ratio = stats_trimmed_mean(values, count, TRIM);
    if (weighted && count >= FEWEST_FOR_SCATTER) {
        for (size_t i = 0; i < count; i++)
            values[i] = fabs(values[i] - reading.log_ratio);
        stats_sort(values, count);
        reading.scatter = stats_quantile(values, count, SCATTER_QUANTILE);
    }
    free(values);
    return reading;
}

static int by_replicate(const void *left, const void *right)
{
    const struct paired_value *a = left, *b = right;

    return (a->replicate > b->replicate) - (a->replicate < b->replicate);
}

void paired_reduce(struct paired_values *values, enum statistic statistic,
                   struct readings *readings)
{
    const struct paired_value *pairs = values->items;

    if (values->count)
        qsort(values->items, values->count, sizeof *values->items, by_replicate);
    for (size_t first = 0, end = 0; first < values->count; first = end) {
        while (end < values->count && pairs[end].replicate == pairs[first].replicate)
            end++;
        APPEND(readings->items, readings->count,
               statistic == STATISTIC_MEAN
                   ? reading_of_means(pairs + first, end - first)
                   : trimmed_reading(pairs + first, end - first, statistic == STATISTIC_MEDIAN));
    }
    free(values->items);
    *values = (struct paired_values){0};
}

/* A replicate that met a noisy spell counts for less than one that met a quiet one. */
struct location readings_locate(const struct readings *readings, bool in_seconds)
{
    double *values = NEW(double, readings->count), *scatters = NEW(double, readings->count);

    for (size_t i = 0; i < readings->count; i++) {
        values[i] = in_seconds ? readings->items[i].difference : readings->items[i].log_ratio;
        scatters[i] = readings->items[i].scatter;
    }
    struct location location = stats_locate_weighted(values, scatters, readings->count);
    free(values);
    free(scatters);
    return location;
}

void readings_free(struct readings *readings)
{
    free(readings->items);
    *readings = (struct readings){0};
}

struct location paired_locate(struct paired_values *values, enum statistic statistic)
{
    struct readings readings = {0};

    paired_reduce(values, statistic, &readings);
    struct location location = readings_locate(&readings, false);
    readings_free(&readings);
    return location;
}

double paired_alpha(double alpha, enum ending ending)
{
    return ending == ENDING_PRECISION ? alpha * ALPHA_AFTER_STOPPING : alpha;
}

struct estimate paired_interval(const struct run *run, struct location location, size_t family)
{
    return estimate_from_log(
        location,
        paired_alpha(stats_family_alpha(run->method.confidence, family), run->state.ending));
}
