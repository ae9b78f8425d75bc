#include "analyze/unpaired.h"

#include <math.h>

#include "stats/describe.h"
#include "stats/serial.h"
#include "util/mem.h"

static double log_statistic(const double *samples, size_t count, enum statistic statistic)
{
    return log_time(
        statistic == STATISTIC_FIRST
            ? samples[0]
            : (statistic == STATISTIC_MEAN ? stats_mean : stats_median)(samples, count));
}

static struct location locate_given(const struct given *given, enum statistic statistic)
{
    if (statistic != STATISTIC_MEAN)
        return (struct location){statistic == STATISTIC_MEDIAN ? log_time(given->median) : NAN, NAN,
                                 0};
    return (struct location){log_time(given->mean),
                             given->sd / given->mean / sqrt((double)given->count),
                             (double)given->count - 1};
}

static struct location locate_replicates(struct entries rest, enum statistic statistic)
{
    double *logs = NEW(double, rest.count);
    size_t replicates = 0, count;

    while (rest.count) {
        double *samples = entries_samples(entries_take_replicate(&rest), &count);

        logs[replicates++] = log_statistic(samples, count, statistic);
        free(samples);
    }
    struct location location = stats_locate(logs, replicates);
    free(logs);
    return location;
}

static struct location locate_series(struct entries entries, enum statistic statistic)
{
    size_t count;
    double *samples = entries_samples(entries, &count);
    size_t batches = statistic == STATISTIC_FIRST ? 1 : stats_batch_count(samples, count);
    double *logs = NEW(double, batches);

    for (size_t i = 0; i < batches; i++)
        logs[i] = log_statistic(samples + count * i / batches,
                                count * (i + 1) / batches - count * i / batches, statistic);
    struct location location = stats_locate(logs, batches);
    location.centre = log_statistic(samples, count, statistic);
    free(logs);
    free(samples);
    return location;
}

struct location unpaired_locate(const struct index *index, size_t point, enum statistic statistic)
{
    struct entries entries = index_point(index, point);

    if (!entries.count)
        return locate_given(&index->run->points[point].given, statistic);
    bool one_replicate =
        entries.items[0].visit->replicate == entries.items[entries.count - 1].visit->replicate;
    struct location location =
        (one_replicate ? locate_series : locate_replicates)(entries, statistic);
    location.bias = index_step_bias(index, point, statistic);
    return location;
}
