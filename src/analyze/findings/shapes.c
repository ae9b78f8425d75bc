/* Three kinds of finding are rival shapes for the same samples, so one fit decides among them.
 *
 * slow_warmup: a visit's first samples are slower than its later ones.
 * step: the time changes level and stays there.
 * drift: the time rises or falls steadily. */
#include <math.h>

#include "analyze/findings/findings.h"
#include "stats/describe.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* A shape cannot be told from noise in fewer than SHORTEST_PROFILE samples. OPENING is the number
 * of samples at the start of a long visit in which we look for a warmup. */
enum { SHORTEST_PROFILE = 20, OPENING = 1000 };

/* Fewer replicates cannot show a shape. Their test is lenient, as the visits passed a strict
 * one. */
enum { FEWEST_PROCESSES = 8 };
static const double CONFIRMING_Z = 3;

/* A drop that comes after this fraction of the visit is a step, not a warmup. */
static const double LATEST_END = 0.18;
/* A decay has ended once it is within 1% of its level, or after 3 time constants (95% gone). */
static const double SETTLED_WITHIN = 0.01, LONGEST_DECAY = 3;
/* The number of calls for which the cost of a refresh may linger. */
static const double LINGERING = 5;

static bool slow_warmup_is_shape(struct shape shape, size_t length)
{
    return shape.kind == SHAPE_DECAY || shape.kind == SHAPE_RAMP ||
           (shape.kind == SHAPE_STEP && shape.size < 0 &&
            shape.place <= LATEST_END * (double)length);
}

void slow_warmup_report(struct search *search, struct point_samples *samples, struct shape shape)
{
    double end = shape.place, size = -shape.size;
    int64_t refresh = samples->point->settings.refresh;

    /* The visit starts with a refresh, whose lingering cost is left to after_refresh. */
    if (refresh >= (int64_t)samples->length ||
        (refresh > 1 && shape.place <= fmin((double)refresh, LINGERING)))
        return;
    if (shape.kind == SHAPE_DECAY)
        end *= CLAMP(log(size / SETTLED_WITHIN), 1, LONGEST_DECAY);
    end = ceil(end);
    search_add(
        search, &slow_warmup_finding, samples->id,
        (struct finding){
            .effect = exp(size),
            .at = end,
            .text = text_format("the first samples are %s, and the time settles by sample %.0f",
                                search_phrase(exp(size)), end),
            .advice =
                samples->point->warmup_is_chosen
                    ? "The median passes over a few such samples, and the mean does not."
                    : text_format(
                          "Warm up for at least %s.",
                          units_count(end * (double)MAX(samples->point->settings.ops_per_iter, 1),
                                      "more call"))});
    /* A first sample that fits this curve must not be reported again as first_call. */
    samples->first_explained =
        samples->profile[0] - stats_median(samples->profile, samples->length) < 2 * size + 0.2;
}

static void step_report(struct search *search, struct point_samples *samples, struct shape shape,
                        bool across_visits)
{
    double at = across_visits ? 0 : shape.place;

    for (size_t i = 0; across_visits && (double)i < shape.place; i++)
        at += (double)samples->entries.items[i].visit->count;
    search_add(search, &step_finding, samples->id,
               (struct finding){
                   .effect = exp(shape.size),
                   .at = at,
                   .across_visits = across_visits,
                   .text = text_format("from sample %.0f %son, calls are %s", at,
                                       across_visits                ? "of the run "
                                       : samples->entries.count > 1 ? "of each visit "
                                                                    : "",
                                       search_phrase(exp(shape.size))),
                   .advice = across_visits ? "The machine changed meanwhile. Interleaved ratios "
                                             "allow for that; absolute times do not."
                                           : "Look for what changes then: the clock rate, another "
                                             "program, or a cache or pool that fills."});
}

static void drift_report(struct search *search, struct point_samples *samples, struct shape shape,
                         bool across_visits)
{
    search_add(
        search, &drift_finding, samples->id,
        (struct finding){
            .effect = exp(shape.size),
            .at = NAN,
            .across_visits = across_visits,
            .text = text_format("the time drifts, and %s ends %s than it began",
                                across_visits                ? "the run"
                                : samples->entries.count > 1 ? "each visit"
                                                             : "the series",
                                search_phrase(exp(shape.size))),
            .advice =
                shape.size > 0 ? "Heat or a leak are the usual causes: try an idle time between "
                                 "samples, and watch the memory in use."
                : samples->point->warmup_is_chosen || across_visits
                    ? "A clock rate that rises, or another program that ends, are the usual causes."
                    : "Something is still warming up: try a much longer warmup."});
}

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

static void find_shapes(struct search *search, struct point_samples *samples)
{
    /* A long visit is fitted in blocks, which hide a short warmup, so fit its opening first. */
    if (samples->length > 2 * (size_t)OPENING)
        find_shape_in_visits(search, samples, OPENING);
    while (samples->length >= SHORTEST_PROFILE && samples->shape_count < MOST_SHAPES &&
           find_shape_in_visits(search, samples, samples->length))
        continue;
    find_shape_across_visits(search, samples);
}

const struct finding_kind slow_warmup_finding = {
    .name = "slow_warmup",
    .manual = "The time falls at the start of a visit, within its first fifth or along a curve.",
    .is_of_the_start = true,
    .rank = RANK_PATTERN,
    .picture = PICTURE_POSITION,
    .find_in_point = find_shapes, /* which finds steps and drifts too */
};

const struct finding_kind step_finding = {
    .name = "step",
    .manual = "The level changes at one sample, within visits or across the run.",
    .changes_level = true,
    .rank = RANK_PATTERN,
    .picture = PICTURE_POSITION,
};

const struct finding_kind drift_finding = {
    .name = "drift",
    .manual = "The level changes steadily, within visits or across the run.",
    .changes_level = true,
    .rank = RANK_PATTERN,
    .picture = PICTURE_END,
};
