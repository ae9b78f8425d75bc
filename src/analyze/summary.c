#include "analyze/summary.h"

#include <math.h>

#include "analyze/unpaired.h"
#include "stats/describe.h"
#include "stats/outliers.h"
#include "util/mem.h"

static const double OUTLIER_ALPHA = 0.05, MOST_OUTLIERS = 0.25;

/* What is to be worked out from a point's visits: either the `pooled` function of all their
 * samples, or else the median over the visits of a series or of the function `of_visit`. */
struct figure {
    double (*pooled)(const double *, size_t);
    const struct series *series;
    enum statistic statistic; /* sums up the series within a visit */
    double (*of_visit)(const struct visit *);
};

/* NaN if the visits have no such figure. */
static double figure_of(struct entries entries, struct figure figure)
{
    size_t count = 0;
    double *values = figure.pooled ? entries_samples(entries, &count) : NEW(double, entries.count);

    for (size_t i = 0; !figure.pooled && i < entries.count; i++) {
        values[count] = figure.series
                            ? entry_series(&entries.items[i], figure.series, figure.statistic)
                            : figure.of_visit(entries.items[i].visit);
        count += !isnan(values[count]);
    }
    double result = (figure.pooled ? figure.pooled : stats_median)(values, count);
    free(values);
    return result;
}

static double first_execution(const struct visit *visit)
{
    return visit->fresh ? visit->first_execution : NAN;
}

static double setup_and_first_execution(const struct visit *visit)
{
    return visit->setup + first_execution(visit);
}

/* The median setup time of each replicate's first visit. Later visits find the plan in a cache. */
static double first_setup(struct entries rest)
{
    double *setups = NEW(double, rest.count);
    size_t count = 0;

    while (rest.count)
        if (!isnan(setups[count] = entries_take_replicate(&rest).items[0].visit->setup))
            count++;
    double median = stats_median(setups, count);
    free(setups);
    return median;
}

/* The value comes from all the samples together, as a reader would compute it. The interval comes
 * from the spread between replicates, stretched to cover both their centre and that value. */
static struct estimate across_replicates(struct entries entries, struct figure figure, double alpha)
{
    double *logs = NEW(double, entries.count), value = figure_of(entries, figure);
    size_t count = 0;

    for (struct entries rest = entries; rest.count;)
        if (!isnan(logs[count] = log_time(figure_of(entries_take_replicate(&rest), figure))))
            count++;
    struct location location = stats_locate(logs, count);
    double spread = exp(stats_half_width(location, alpha)), centre = exp(location.centre);
    free(logs);
    return (struct estimate){
        .value = value, .low = fmin(value, centre) / spread, .high = fmax(value, centre) * spread};
}

static void find_outliers(struct summary *summary, const double *sorted, size_t count)
{
    double *logs = mem_copy(sorted, count, sizeof *logs);
    size_t most = (size_t)(MOST_OUTLIERS * (double)count);

    for (size_t i = 0; i < count; i++)
        logs[i] = log_time(sorted[i]);
    struct tails esd = stats_outliers_esd(logs, count, most, OUTLIER_ALPHA),
                 tukey = stats_outliers_tukey(logs, count);
    free(logs);
    summary->outliers_esd = esd.low + esd.high;
    summary->outliers_tukey = tukey.low + tukey.high;
    summary->usual_low = sorted[MIN(esd.low, tukey.low)];
    summary->usual_high = sorted[count - 1 - MIN(esd.high, tukey.high)];
    for (size_t i = 0; i < count; i++)
        summary->outliers += summary_is_outlier(summary, sorted[i]);
}

/* Takes only the width from `location`, since going through its log would round the value. */
static void take_unpaired_interval(struct estimate *estimate, struct location location,
                                   double alpha)
{
    double spread = exp(stats_half_width(location, alpha));

    estimate->low = estimate->value / spread;
    estimate->high = estimate->value * spread;
}

static void allow_for_step(struct estimate *estimate, double bias)
{
    estimate->low /= exp(bias);
    estimate->high *= exp(bias);
}

static struct summary summary_as_given(const struct index *index, size_t point, double alpha)
{
    const struct given *given = &index->run->points[point].given;
    struct summary summary = summary_unknown();

    if (!point_is_summarised(&index->run->points[point]))
        return summary;
    summary.samples = (size_t)MAX(given->count, 0);
    summary.replicates = 1;
    summary.median.value = given->median;
    summary.mean.value = given->mean;
    summary.sd = given->sd;
    take_unpaired_interval(&summary.mean, unpaired_locate(index, point, STATISTIC_MEAN), alpha);
    return summary;
}

struct summary summary_of(const struct index *index, size_t point)
{
    struct entries entries = index_point(index, point);
    struct summary summary = summary_unknown();
    enum statistic statistic = index->run->method.statistic;
    double alpha = 1 - index->run->method.confidence;

    if (!entries.count)
        return summary_as_given(index, point, alpha);
    for (struct entries rest = entries; rest.count; entries_take_replicate(&rest))
        summary.replicates++;
    summary.median = across_replicates(entries, (struct figure){.pooled = stats_median}, alpha);
    summary.mean = across_replicates(entries, (struct figure){.pooled = stats_mean}, alpha);
    allow_for_step(&summary.median, index_step_bias(index, point, STATISTIC_MEDIAN));
    allow_for_step(&summary.mean, index_step_bias(index, point, STATISTIC_MEAN));
    if (summary.replicates == 1 && index->run->provenance.imported_from) {
        take_unpaired_interval(&summary.median, unpaired_locate(index, point, STATISTIC_MEDIAN),
                               alpha);
        take_unpaired_interval(&summary.mean, unpaired_locate(index, point, STATISTIC_MEAN), alpha);
    }
    summary.first = across_replicates(
        entries, (struct figure){.series = &all_series[SERIES_times], .statistic = STATISTIC_FIRST},
        alpha);
    bool counts_setup = workload_of(&index->run->points[point].settings)->times_setup;
    summary.first_call = across_replicates(
        entries,
        (struct figure){.of_visit = counts_setup ? setup_and_first_execution : first_execution},
        alpha);
    summary.setup = first_setup(entries);
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        struct figure typical = {.series = &all_series[i], .statistic = STATISTIC_MEDIAN};

        if (all_series[i].name)
            summary.series[i] = all_series[i].heading ? across_replicates(entries, typical, alpha)
                                                      : estimate_exact(figure_of(entries, typical));
    }
    summary.dispatch_compared = figure_of(
        entries, (struct figure){.series = &all_series[SERIES_dispatches], .statistic = statistic});

    double *samples = entries_samples(entries, &summary.samples);
    summary.sd = stats_sd(samples, summary.samples);
    stats_sort(samples, summary.samples);
    summary.min = samples[0];
    summary.max = samples[summary.samples - 1];
    find_outliers(&summary, samples, summary.samples);
    free(samples);
    return summary;
}
