#include "analyze/compare.h"

#include <math.h>

#include "analyze/unpaired.h"
#include "stats/describe.h"
#include "stats/serial.h"
#include "util/mem.h"
#include "util/text.h"

/* A round in which one side was disturbed must not move its replicate's figure. */
static const double ROUND_TRIM = 0.25;
static const double SCATTER_QUANTILE = 0.6;
/* A run that stops once it looks precise is more often one whose spread was small by luck. */
static const double ALPHA_AFTER_STOPPING = 0.6;
enum { FEWEST_FOR_SCATTER = 4, FEWEST_PAIRED_ROUNDS = 8 };

/* The baseline's figure in the same round, summed over the parts of a chain; NaN if one is missing.
 */
static double baseline_figure(const struct index *index, const struct pair *pair,
                              const struct visit *like, enum statistic statistic)
{
    double sum = 0;

    for (int64_t part = 0; part < MAX(pair->parts, 1); part++) {
        const struct entry *entry =
            entries_find(index_point(index, (size_t)(pair->baseline + part)), like);

        sum += entry ? entry_statistic(entry, statistic) : NAN;
    }
    return sum;
}

/* How far a replicate's rounds typically lie from their centre; 0 if they are too few to tell. */
static double scatter_of(double *ratios, size_t count, double centre)
{
    for (size_t i = 0; i < count; i++)
        ratios[i] = fabs(ratios[i] - centre);
    stats_sort(ratios, count);
    return count >= FEWEST_FOR_SCATTER ? stats_quantile(ratios, count, SCATTER_QUANTILE) : 0;
}

static double replicate_log_ratio(const struct index *index, const struct pair *pair,
                                  struct entries rounds, enum statistic statistic, double *scatter)
{
    double *ratios = NEW(double, rounds.count), own_total = 0, baseline_total = 0;
    size_t count = 0;

    for (const struct entry *entry = rounds.items; entry < rounds.items + rounds.count; entry++) {
        double own = entry_statistic(entry, statistic),
               baseline = baseline_figure(index, pair, entry->visit, statistic);

        if (isnan(baseline))
            continue;
        own_total += own;
        baseline_total += baseline;
        ratios[count++] = log_time(own) - log_time(baseline);
    }
    /* A mean has to keep its rare slow samples, so nothing is trimmed from it. */
    double ratio = count && statistic == STATISTIC_MEAN
                       ? log_time(own_total) - log_time(baseline_total)
                       : stats_trimmed_mean(ratios, count, ROUND_TRIM);
    *scatter = statistic == STATISTIC_MEDIAN ? scatter_of(ratios, count, ratio) : 0;
    free(ratios);
    return ratio;
}

/* Imported timings of one process can still be paired where they were taken in rounds. */
static struct location locate_imported(const struct index *index, const struct pair *pair,
                                       enum statistic statistic)
{
    struct entries rounds = index_point(index, (size_t)pair->point);
    double *ratios = NEW(double, rounds.count);
    size_t count = 0;

    for (size_t i = 0; i < rounds.count; i++)
        if (!isnan(ratios[count] =
                       replicate_log_ratio(index, pair, (struct entries){&rounds.items[i], 1},
                                           statistic, &(double){0})))
            count++;
    struct location paired = stats_locate_series(ratios, count);
    free(ratios);
    if (count >= FEWEST_PAIRED_ROUNDS && index->run->state.finished_replicates == 1 &&
        statistic != STATISTIC_MEAN)
        return paired;
    return stats_difference(unpaired_locate(index, (size_t)pair->point, statistic),
                            unpaired_locate(index, (size_t)pair->baseline, statistic));
}

struct location compare_locate(const struct index *index, const struct pair *pair,
                               enum statistic statistic)
{
    struct entries rest = index_point(index, (size_t)pair->point);
    double *ratios = NEW(double, rest.count), *scatters = NEW(double, rest.count);
    size_t count = 0;

    while (rest.count)
        if (!isnan(ratios[count] = replicate_log_ratio(index, pair, entries_take_replicate(&rest),
                                                       statistic, &scatters[count])))
            count++;
    /* A replicate that met a noisy spell counts for less than one that met a quiet one. */
    struct location location = stats_locate_weighted(ratios, scatters, count);
    free(ratios);
    free(scatters);
    return count < 2 && index->run->provenance.source ? locate_imported(index, pair, statistic)
                                                      : location;
}

/* The threshold is symmetric on a log scale, so swapping the sides only swaps slower and faster. */
enum verdict compare_verdict(struct estimate ratio, double threshold)
{
    double above = 1 + threshold, below = 1 / above;

    if (ratio.low > 1 && ratio.value > above)
        return VERDICT_SLOWER;
    if (ratio.high < 1 && ratio.value < below)
        return VERDICT_FASTER;
    return ratio.low >= below && ratio.high <= above ? VERDICT_SAME : VERDICT_INCONCLUSIVE;
}

/* Under sync = end the host's last sample holds the wait for all the others, so their mean is true.
 */
bool compare_is_unsynchronized(const struct point *point, enum statistic statistic)
{
    const struct settings *settings = &point->settings;

    return point->asynchronous &&
           (settings->sync == SYNC_NONE ||
            (settings->sync == SYNC_END && timer_find(settings->timer)->reads_host_clock &&
             statistic != STATISTIC_MEAN));
}

/* If the estimate stays where it is, how many replicates narrow the interval enough for a verdict.
 */
static double replicates_needed(struct location location, double have, double alpha,
                                double threshold)
{
    double size = fabs(location.centre), margin = log1p(threshold);
    double wanted = size > margin ? size : margin - size;

    if (isnan(location.error))
        return NAN;
    double n = have + 1;
    while (n < 1e6 && stats_half_width((struct location){0, location.error * sqrt(have / n),
                                                         (location.freedom + 1) * n / have - 1},
                                       alpha) > wanted)
        n = ceil(1.2 * n);
    return n;
}

static bool has_unsynchronized_side(const struct run *run, const struct pair *pair)
{
    bool found = compare_is_unsynchronized(&run->points[pair->point], run->method.statistic);

    for (int64_t part = 0; part < MAX(pair->parts, 1); part++)
        found |=
            compare_is_unsynchronized(&run->points[pair->baseline + part], run->method.statistic);
    return found;
}

static const char *unequal_outputs(const struct run *run, const struct pair *pair)
{
    const struct settings *own = &run->points[pair->point].settings,
                          *other = &run->points[pair->baseline].settings;
    bool allocates = own->output == OUTPUT_ALLOCATE;

    if (own->output == other->output || text_equal(own->process.backend, other->process.backend))
        return NULL;
    return text_format("%s allocates its output in every call, and %s here does not; output = "
                       "allocate makes them alike",
                       (allocates ? own : other)->process.backend,
                       (allocates ? other : own)->process.backend);
}

void compare_pairs(const struct index *index, struct analysis *analysis)
{
    const struct run *run = index->run;
    struct location *locations = NEW(struct location, run->pair_count);
    size_t family = 0;

    for (size_t i = 0; i < run->pair_count; i++) {
        locations[i] = compare_locate(index, &run->pairs[i], run->method.statistic);
        family += !isnan(locations[i].centre);
    }
    double alpha = stats_family_alpha(run->method.confidence, family);
    if (run->state.ending == ENDING_PRECISION)
        alpha *= ALPHA_AFTER_STOPPING;
    for (size_t i = 0; i < run->pair_count; i++) {
        if (isnan(locations[i].centre))
            continue;
        struct comparison comparison = {.pair = run->pairs[i],
                                        .ratio = estimate_from_log(locations[i], alpha),
                                        .note = unequal_outputs(run, &run->pairs[i]),
                                        .replicates_needed = NAN};
        comparison.verdict = has_unsynchronized_side(run, &run->pairs[i])
                                 ? VERDICT_INVALID
                                 : compare_verdict(comparison.ratio, run->method.threshold);
        if (comparison.verdict == VERDICT_INCONCLUSIVE && !run->provenance.source)
            comparison.replicates_needed = replicates_needed(
                locations[i], (double)run->state.finished_replicates, alpha, run->method.threshold);
        APPEND(analysis->comparisons, analysis->comparison_count, comparison);
    }
    free(locations);
}
