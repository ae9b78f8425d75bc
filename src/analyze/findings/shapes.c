#include "analyze/findings/shapes.h"

#include <math.h>

#include "stats/describe.h"
#include "util/mem.h"

/* A shape cannot be told from noise in fewer than SHORTEST_PROFILE samples. OPENING is the number
 * of samples at the start of a long visit in which we look for a warmup. */
enum { SHORTEST_PROFILE = 20, OPENING = 1000 };

/* Fewer replicates cannot show a shape. Their test is lenient, as the visits passed a strict
 * one. */
enum { FEWEST_PROCESSES = 8 };
static const double CONFIRMING_Z = 3;

static bool matters(const struct search *search, struct shape shape)
{
    return shape.kind != SHAPE_FLAT && fabs(shape.size) >= search->least_size;
}

/* Returns whether the first `length` samples have a shape. If that is not all of them, only a
 * warmup counts. */
static bool find_shape_in_visits(struct search *search, struct point_samples *samples,
                                 size_t length)
{
    struct shape shape = stats_fit_shape(samples->profile, length, search_z(search));
    bool warmup = slow_warmup_is_shape(shape, length);

    if (!matters(search, shape) || (length < samples->length && !warmup) ||
        !point_samples_confirm(search, samples, shape))
        return false;
    if (warmup)
        slow_warmup_report(search, samples, shape);
    else
        (shape.kind == SHAPE_STEP ? step_report : drift_report)(search, samples, shape, false);
    point_samples_take_out(samples, shape);
    return true;
}

/* The visits of one process are not independent. So a change between processes counts only if it
 * also shows when each replicate is reduced to one value. */
static bool holds_across_processes(const struct point_samples *samples, struct shape shape)
{
    const struct entry *entries = samples->entries.items;
    size_t replicates = samples->summary->replicates, count = 0, at = (size_t)shape.place;

    if (replicates == 1 || replicates == samples->entries.count ||
        (shape.kind == SHAPE_STEP && replicates < FEWEST_PROCESSES &&
         entries[at].visit->replicate == entries[at - 1].visit->replicate))
        return true;
    double *levels = NEW(double, replicates);
    for (struct entries rest = samples->entries; rest.count;) {
        struct entries replicate = entries_take_replicate(&rest);

        levels[count++] =
            stats_median(samples->levels + (replicate.items - entries), replicate.count);
    }
    bool holds = stats_fit_shape(levels, count, CONFIRMING_Z).kind != SHAPE_FLAT;
    free(levels);
    return holds;
}

static void find_shape_across_visits(struct search *search, struct point_samples *samples)
{
    struct shape shape = stats_fit_shape(samples->levels, samples->entries.count, search_z(search));

    if (!matters(search, shape) || !holds_across_processes(samples, shape))
        return;
    (shape.kind == SHAPE_STEP ? step_report : drift_report)(search, samples, shape, true);
    samples->levels_explained = true;
}

void shapes_find(struct search *search, struct point_samples *samples)
{
    /* A long visit is fitted in blocks, which hide a short warmup, so fit its opening first. */
    if (samples->length > 2 * (size_t)OPENING)
        find_shape_in_visits(search, samples, OPENING);
    while (samples->length >= SHORTEST_PROFILE && samples->shape_count < MOST_SHAPES &&
           find_shape_in_visits(search, samples, samples->length))
        continue;
    find_shape_across_visits(search, samples);
}
