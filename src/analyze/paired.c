#include "analyze/paired.h"

#include <math.h>

#include "stats/describe.h"
#include "util/mem.h"

/* This fraction is cut from each end of a replicate's pairs, so that a pair with one disturbed side
 * does not move the replicate's ratio. */
static const double TRIM = 0.25;
/* On a busy machine most single calls are disturbed, and the pairs that agree form a narrow peak.
 * There are many of them, so only the middle fifth is kept. */
static const double TURNS_TRIM = 0.4;
/* The scatter is this quantile of the pairs' distances from their centre. It is low enough to
 * ignore one wild pair in four. */
static const double SCATTER_QUANTILE = 0.6;
enum { FEWEST_FOR_SCATTER = 4 };
/* Of the replicates beyond the first six, this fraction is cut from each end. With six or fewer, an
 * odd process widens the interval enough to cover the typical one, and cutting would lose too many
 * degrees of freedom. */
static const double REPLICATES_TRIM = 0.2;
enum { UNTRIMMED_REPLICATES = 6 };
/* A run that stops once it looks precise is more often one whose spread was small by luck. Without
 * this, tests/unit/calibration.c finds that a 95% interval covers the truth in 92% of such runs. */
static const double ALPHA_AFTER_STOPPING = 0.6;

void paired_add(struct paired_values *values, int64_t replicate, double own, double other)
{
    if (!isnan(own) && !isnan(other))
        APPEND(values->items, values->count,
               (struct paired_value){.replicate = replicate, .own = own, .other = other});
}

static struct paired_value mean_of(const struct paired_value *pairs, size_t count)
{
    struct paired_value mean = {0};

    for (size_t i = 0; i < count; i++) {
        mean.own += pairs[i].own / (double)count;
        mean.other += pairs[i].other / (double)count;
    }
    return mean;
}

/* A mean must keep its rare slow samples, so nothing is trimmed or weighted. The log of a mean of
 * few samples is biased low, so we take the log once, of the means over `all` replicates, and add
 * this replicate's relative departure from them. */
static struct reading reading_of_means(const struct paired_value *pairs, size_t count,
                                       struct paired_value all)
{
    struct paired_value mean = mean_of(pairs, count);
    double departure =
        all.own > 0 && all.other > 0 ? mean.own / all.own - mean.other / all.other : 0;

    return (struct reading){.replicate = pairs->replicate,
                            .log_ratio = log_time(all.own) - log_time(all.other) + departure,
                            .difference = mean.own - mean.other};
}

static struct reading trimmed_reading(const struct paired_value *pairs, size_t count, double trim,
                                      bool weighted)
{
    struct reading reading = {.replicate = pairs->replicate};
    double *values = NEW(double, count);

    for (size_t i = 0; i < count; i++)
        values[i] = pairs[i].own - pairs[i].other;
    reading.difference = stats_trimmed_mean(values, count, trim);
    for (size_t i = 0; i < count; i++)
        values[i] = log_time(pairs[i].own) - log_time(pairs[i].other);
    reading.log_ratio = stats_trimmed_mean(values, count, trim);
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
    const struct paired_value *pairs = values->items, all = mean_of(pairs, values->count);

    readings->of_means = statistic == STATISTIC_MEAN;
    readings->slack = fmax(readings->slack, values->slack);
    readings->slack_s = fmax(readings->slack_s, values->slack * fmin(all.own, all.other));
    if (values->count)
        qsort(values->items, values->count, sizeof *values->items, by_replicate);
    for (size_t first = 0, end = 0; first < values->count; first = end) {
        while (end < values->count && pairs[end].replicate == pairs[first].replicate)
            end++;
        APPEND(readings->items, readings->count,
               statistic == STATISTIC_MEAN ? reading_of_means(pairs + first, end - first, all)
                                           : trimmed_reading(pairs + first, end - first,
                                                             values->of_turns ? TURNS_TRIM : TRIM,
                                                             statistic == STATISTIC_MEDIAN));
    }
    free(values->items);
    *values = (struct paired_values){0};
}

/* A replicate whose pairs disagree, as in a noisy spell, gets less weight. */
struct location readings_locate(const struct readings *readings, bool in_seconds)
{
    double *values = NEW(double, readings->count), *scatters = NEW(double, readings->count);

    for (size_t i = 0; i < readings->count; i++) {
        values[i] = in_seconds ? readings->items[i].difference : readings->items[i].log_ratio;
        scatters[i] = readings->items[i].scatter;
    }
    size_t beyond_few = MAX(readings->count, UNTRIMMED_REPLICATES) - UNTRIMMED_REPLICATES;
    size_t trimmed = readings->of_means ? 0 : (size_t)(REPLICATES_TRIM * (double)beyond_few);
    struct location location = stats_locate_weighted(values, scatters, readings->count, trimmed);
    location.slack = in_seconds ? readings->slack_s : readings->slack;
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
