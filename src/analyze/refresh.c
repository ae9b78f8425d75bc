/* The call after a refresh is set against the call just before that refresh. The two are
 * neighbours in time and in one process, so drift and the machine's mood cancel. */
#include "analyze/refresh.h"

#include <math.h>

#include "analyze/compare.h"
#include "stats/describe.h"
#include "util/lookup.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* Where the sweep allows, the reference call is at least this old, in case the cost lingers. */
enum { SETTLED_PERIOD = 5, MOST_AGES = 9, IMPORTED_BATCHES = 20 };
static const double CONTRAST_TRIM = 0.2;

struct slice {
    size_t *points;
    size_t count;
};

/* A call of some age, and the reference call for it. */
struct contrast {
    int64_t replicate;
    double time, reference;
};

struct contrasts {
    struct contrast *items;
    size_t count;
};

static int64_t period_of(const struct index *index, size_t point)
{
    return index->run->points[point].settings.refresh;
}

static bool refreshes_midway(const struct index *index, size_t point)
{
    struct entries entries = index_point(index, point);

    return entries.count && period_of(index, point) > 1 &&
           (size_t)period_of(index, point) < entries.items[0].visit->count;
}

/* With `midway`, the refresh before sample 0 is passed over, as it also follows the warmup.
 * Without, it is the only one, and its reference is the visit's last call. */
static void collect_within(const struct index *index, size_t point, size_t age, bool midway,
                           struct contrasts *out)
{
    struct entries entries = index_point(index, point);
    size_t period = (size_t)period_of(index, point);

    for (const struct entry *entry = entries.items; entry < entries.items + entries.count;
         entry++) {
        const struct visit *visit = entry->visit;

        if (!midway && age + 1 < visit->count && visit->count <= period)
            APPEND(out->items, out->count,
                   (struct contrast){visit->replicate, visit->times[age],
                                     visit->times[visit->count - 1]});
        for (size_t at = period; midway && age + 1 < period && at + age < visit->count;
             at += period)
            APPEND(
                out->items, out->count,
                (struct contrast){visit->replicate, visit->times[at + age], visit->times[at - 1]});
    }
}

/* Under refresh = 1 every call is the next one, so only a point that never refreshes can serve. */
static void collect_between(const struct index *index, struct slice slice, struct contrasts *out)
{
    struct entries always = {0}, never = {0};

    for (size_t i = 0; i < slice.count; i++) {
        if (period_of(index, slice.points[i]) == 1)
            always = index_point(index, slice.points[i]);
        if (period_of(index, slice.points[i]) == REFRESH_NEVER)
            never = index_point(index, slice.points[i]);
    }
    for (size_t i = 0; never.count && i < always.count; i++) {
        const struct entry *other = entries_find(never, always.items[i].visit);

        if (other)
            APPEND(
                out->items, out->count,
                (struct contrast){other->visit->replicate, always.items[i].median, other->median});
    }
}

static struct contrasts collect(const struct index *index, struct slice slice, size_t age)
{
    struct contrasts contrasts = {0};
    int64_t longest = 0;

    for (size_t i = 0; i < slice.count; i++)
        if (refreshes_midway(index, slice.points[i]))
            longest = MAX(longest, period_of(index, slice.points[i]));
    for (size_t i = 0; longest && i < slice.count; i++)
        if (period_of(index, slice.points[i]) >= MIN(longest, SETTLED_PERIOD))
            collect_within(index, slice.points[i], age, true, &contrasts);
    if (!longest && age == 0)
        collect_between(index, slice, &contrasts);
    if (!longest && !contrasts.count)
        for (size_t i = 0; i < slice.count; i++)
            collect_within(index, slice.points[i], age, false, &contrasts);
    return contrasts;
}

static int compare_replicates(const void *left, const void *right)
{
    const struct contrast *a = left, *b = right;

    return (a->replicate > b->replicate) - (a->replicate < b->replicate);
}

/* Consumes the contrasts. `*reference` is the typical time of the reference calls. */
static struct location locate(const struct run *run, struct contrasts contrasts, double *reference)
{
    double *values = NEW(double, contrasts.count), *replicates = NEW(double, contrasts.count);
    size_t replicate_count = 0;

    /* An imported series has no replicates, so runs of neighbouring refreshes stand in for them. */
    for (size_t i = 0;
         run->provenance.source && run->state.finished_replicates == 1 && i < contrasts.count; i++)
        contrasts.items[i].replicate = (int64_t)(i * IMPORTED_BATCHES / contrasts.count);
    if (contrasts.count)
        qsort(contrasts.items, contrasts.count, sizeof *contrasts.items, compare_replicates);
    for (size_t first = 0, end = 0; first < contrasts.count; first = end) {
        for (; end < contrasts.count &&
               contrasts.items[end].replicate == contrasts.items[first].replicate;
             end++)
            values[end] =
                log_time(contrasts.items[end].time) - log_time(contrasts.items[end].reference);
        replicates[replicate_count++] =
            stats_trimmed_mean(values + first, end - first, CONTRAST_TRIM);
    }
    for (size_t i = 0; i < contrasts.count; i++)
        values[i] = contrasts.items[i].reference;
    *reference = stats_median(values, contrasts.count);
    struct location location = stats_locate(replicates, replicate_count);
    free(values);
    free(replicates);
    free(contrasts.items);
    return location;
}

static const char *describe(const struct run *run, const struct refresh_cost *cost)
{
    static const char *const judgements[] = {
        [VERDICT_INCONCLUSIVE] = "which the run cannot tell from nothing",
        [VERDICT_SAME] = "which is nothing that matters",
        [VERDICT_SLOWER] = "a real cost",
        [VERDICT_FASTER] = "a real gain",
        [VERDICT_INVALID] = "but the timer did not wait for the device",
    };
    const char *setting = run_describe(run, cost->points[0], run_axis(run, "refresh"));
    const struct estimate *ratio = &cost->ratio, *seconds = &cost->seconds;
    struct buffer text = {0};

    buffer_printf(&text, "%s refresh costs the next call %s",
                  *setting ? text_format("With %s, a", setting) : "A", units_time(seconds->value));
    if (!isnan(ratio->low))
        buffer_printf(&text, " [%s, %s]", units_time(seconds->low), units_time(seconds->high));
    buffer_printf(&text, ", or %+.1f%%", 100 * (ratio->value - 1));
    if (!isnan(ratio->low))
        buffer_printf(&text, " [%+.1f%%, %+.1f%%]", 100 * (ratio->low - 1),
                      100 * (ratio->high - 1));
    bool small_but_real =
        cost->verdict == VERDICT_INCONCLUSIVE && (ratio->low > 1 || ratio->high < 1);
    buffer_printf(&text, ", %s.",
                  small_but_real ? "which is real but may be below the threshold"
                                 : judgements[cost->verdict]);
    return buffer_finish(&text);
}

static void add_cost(const struct index *index, struct slice slice, double alpha,
                     struct analysis *analysis)
{
    const struct run *run = index->run;
    struct refresh_cost cost = {0};
    double reference, ignored;

    cost.ratio = estimate_from_log(locate(run, collect(index, slice, 0), &reference), alpha);
    if (isnan(cost.ratio.value))
        return;
    cost.seconds =
        (struct estimate){reference * (cost.ratio.value - 1), reference * (cost.ratio.low - 1),
                          reference * (cost.ratio.high - 1)};
    cost.verdict = compare_is_unsynchronized(&run->points[slice.points[0]], STATISTIC_MEDIAN)
                       ? VERDICT_INVALID
                       : compare_verdict(cost.ratio, run->method.threshold);
    cost.points = mem_copy(slice.points, slice.count, sizeof *slice.points);
    cost.point_count = slice.count;
    cost.text = describe(run, &cost);
    for (struct estimate ratio = cost.ratio; !isnan(ratio.value) && cost.ages < MOST_AGES;) {
        APPEND(cost.by_age, cost.ages, ratio);
        ratio = estimate_from_log(locate(run, collect(index, slice, cost.ages), &ignored), alpha);
    }
    APPEND(analysis->refresh_costs, analysis->refresh_cost_count, cost);
}

void refresh_find_costs(const struct index *index, struct analysis *analysis)
{
    const struct run *run = index->run;
    struct slice *slices = NEW(struct slice, run->point_count);
    struct lookup known = {0};
    size_t count = 0, family = 0;

    for (size_t i = 0; i < run->point_count; i++) {
        if (!index_point(index, i).count)
            continue;
        size_t slice = lookup_claim(&known, run_slice(run, i, run_axis(run, "refresh")), count);
        count += slice == count;
        APPEND(slices[slice].points, slices[slice].count, i);
    }
    for (size_t i = 0; i < count; i++)
        family += slices[i].count > 1 || period_of(index, slices[i].points[0]) > 1;
    for (size_t i = 0; i < count; i++) {
        add_cost(index, slices[i], stats_family_alpha(run->method.confidence, family), analysis);
        free(slices[i].points);
    }
    lookup_free(&known);
    free(slices);
}
