#include "analyze/compare.h"

#include <math.h>

#include "analyze/paired.h"
#include "analyze/unpaired.h"
#include "stats/serial.h"
#include "util/mem.h"
#include "util/text.h"

/* Fewer rounds cannot be cut into batches that show their autocorrelation. */
enum { FEWEST_PAIRED_ROUNDS = 8 };
/* Where the search for the number of replicates that would give a verdict stops, and its step. */
static const double MOST_REPLICATES = 1e6, REPLICATES_STEP = 1.2;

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

/* Imported timings of one process can still be paired where they were taken in rounds. */
static struct location locate_imported(const struct index *index, const struct pair *pair,
                                       const struct paired_values *rounds, enum statistic statistic)
{
    if (rounds->count < FEWEST_PAIRED_ROUNDS || index->run->state.finished_replicates != 1 ||
        statistic == STATISTIC_MEAN)
        return stats_difference(unpaired_locate(index, (size_t)pair->point, statistic),
                                unpaired_locate(index, (size_t)pair->baseline, statistic));
    double *ratios = NEW(double, rounds->count);
    for (size_t i = 0; i < rounds->count; i++)
        ratios[i] = log_time(rounds->items[i].own) - log_time(rounds->items[i].other);
    struct location location = stats_locate_series(ratios, rounds->count);
    free(ratios);
    return location;
}

struct location compare_locate(const struct index *index, const struct pair *pair,
                               enum statistic statistic)
{
    struct entries own = index_point(index, (size_t)pair->point);
    struct paired_values rounds = {0};

    for (const struct entry *entry = own.items; entry < own.items + own.count; entry++)
        paired_add(&rounds, entry->visit->replicate, entry_statistic(entry, statistic),
                   baseline_figure(index, pair, entry->visit, statistic));
    bool has_replicates =
        rounds.count && rounds.items[0].replicate != rounds.items[rounds.count - 1].replicate;
    if (has_replicates || !index->run->provenance.source)
        return paired_locate(&rounds, statistic);
    struct location location = locate_imported(index, pair, &rounds, statistic);
    free(rounds.items);
    return location;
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
    while (n < MOST_REPLICATES &&
           stats_half_width((struct location){.error = location.error * sqrt(have / n),
                                              .freedom = (location.freedom + 1) * n / have - 1},
                            alpha) > wanted)
        n = ceil(REPLICATES_STEP * n);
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
    double alpha =
        paired_alpha(stats_family_alpha(run->method.confidence, family), run->state.ending);
    for (size_t i = 0; i < run->pair_count; i++) {
        if (isnan(locations[i].centre))
            continue;
        struct comparison comparison = {.pair = run->pairs[i],
                                        .ratio = paired_interval(run, locations[i], family),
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
