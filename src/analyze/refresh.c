/* The call after a refresh is compared with the call just before that refresh. They are adjacent
 * and in one process, so changes in the machine's speed cancel. A call's age is the number of calls
 * between the last refresh and it. */
#include "analyze/refresh.h"

#include <math.h>

#include "analyze/compare.h"
#include "analyze/device_share.h"
#include "analyze/paired.h"
#include "stats/describe.h"
#include "util/lookup.h"
#include "util/mem.h"

/* A refresh's cost may linger, so shorter periods are used only if there is no longer one. */
enum { SETTLED_PERIOD = 5 };
/* The times by age are printed on one line. */
enum { MOST_AGES = 9 };
/* Enough batches for a narrow interval, and few enough that correlated neighbours share a batch. */
enum { IMPORTED_BATCHES = 20 };

struct sweep {
    size_t *points;
    size_t count;
    bool of_dispatch; /* use the dispatch times, not the samples */
};

/* NULL where the visit has none. */
static const double *series_of(struct sweep sweep, const struct visit *visit)
{
    return sweep.of_dispatch ? visit->dispatches : visit->times;
}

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

/* Pairs each call of that age with the call before its refresh. With `midway` the refresh before
 * sample 0 is skipped, since it also follows the warmup. Without, that is the only refresh, and the
 * visit's last call is the reference. */
static void collect_within(const struct index *index, struct sweep sweep, size_t point, size_t age,
                           bool midway, struct paired_values *out)
{
    struct entries entries = index_point(index, point);
    size_t period = (size_t)period_of(index, point);

    for (const struct entry *entry = entries.items; entry < entries.items + entries.count;
         entry++) {
        const struct visit *visit = entry->visit;
        const double *times = series_of(sweep, visit);

        if (times && !midway && age + 1 < visit->count && visit->count <= period)
            paired_add(out, visit->replicate, times[age], times[visit->count - 1]);
        for (size_t at = period; times && midway && age + 1 < period && at + age < visit->count;
             at += period)
            paired_add(out, visit->replicate, times[at + age], times[at - 1]);
    }
}

static double median_of(struct sweep sweep, const struct visit *visit)
{
    return series_of(sweep, visit) ? stats_median(series_of(sweep, visit), visit->count) : NAN;
}

/* Under refresh = 1 every call follows a refresh, so compare with a point that never refreshes. */
static void collect_between(const struct index *index, struct sweep sweep,
                            struct paired_values *out)
{
    struct entries always = {0}, never = {0};

    for (size_t i = 0; i < sweep.count; i++) {
        if (period_of(index, sweep.points[i]) == 1)
            always = index_point(index, sweep.points[i]);
        if (period_of(index, sweep.points[i]) == REFRESH_NEVER)
            never = index_point(index, sweep.points[i]);
    }
    for (size_t i = 0; never.count && i < always.count; i++) {
        const struct entry *other = entries_find(never, always.items[i].visit);

        if (other)
            paired_add(out, other->visit->replicate, median_of(sweep, always.items[i].visit),
                       median_of(sweep, other->visit));
    }
}

static struct paired_values collect(const struct index *index, struct sweep sweep, size_t age)
{
    struct paired_values calls = {0};
    int64_t longest = 0;

    for (size_t i = 0; i < sweep.count; i++)
        calls.bias =
            fmax(calls.bias, 2 * index_step_bias(index, sweep.points[i], STATISTIC_MEDIAN));
    for (size_t i = 0; i < sweep.count; i++)
        if (refreshes_midway(index, sweep.points[i]))
            longest = MAX(longest, period_of(index, sweep.points[i]));
    for (size_t i = 0; longest && i < sweep.count; i++)
        if (period_of(index, sweep.points[i]) >= MIN(longest, SETTLED_PERIOD))
            collect_within(index, sweep, sweep.points[i], age, true, &calls);
    if (!longest && age == 0)
        collect_between(index, sweep, &calls);
    if (!longest && !calls.count)
        for (size_t i = 0; i < sweep.count; i++)
            collect_within(index, sweep, sweep.points[i], age, false, &calls);
    return calls;
}

static double typical_reference(const struct paired_values *calls)
{
    struct values references = {0};

    for (size_t i = 0; i < calls->count; i++)
        values_add(&references, calls->items[i].other);
    return values_take_median(&references);
}

/* Frees the calls. */
static struct estimate ratio_of(const struct run *run, struct paired_values calls, size_t family)
{
    /* An imported series has no replicates, so runs of neighbouring refreshes stand in for them. */
    for (size_t i = 0;
         run->provenance.imported_from && run->state.finished_replicates == 1 && i < calls.count;
         i++)
        calls.items[i].replicate = (int64_t)(i * IMPORTED_BATCHES / calls.count);
    return paired_interval(run, paired_locate(&calls, STATISTIC_MEDIAN), family);
}

static double dispatch_cost(const struct index *index, struct sweep sweep)
{
    struct replicate_ratios replicates = {0};

    sweep.of_dispatch = true;
    struct paired_values calls = collect(index, sweep, 0);
    paired_reduce(&calls, STATISTIC_MEDIAN, &replicates);
    double seconds = replicate_ratios_locate(&replicates, true).centre;
    free(replicates.items);
    return seconds;
}

static void add_cost(const struct index *index, struct sweep sweep, size_t family,
                     struct analysis *analysis)
{
    const struct run *run = index->run;
    struct refresh_cost cost = {0};
    struct paired_values next_calls = collect(index, sweep, 0);
    double reference = typical_reference(&next_calls);

    cost.ratio = ratio_of(run, next_calls, family);
    if (isnan(cost.ratio.value))
        return;
    cost.seconds = (struct estimate){.value = reference * (cost.ratio.value - 1),
                                     .low = reference * (cost.ratio.low - 1),
                                     .high = reference * (cost.ratio.high - 1)};
    cost.verdict = compare_is_unsynchronized(&run->points[sweep.points[0]], STATISTIC_MEDIAN)
                       ? VERDICT_INVALID
                       : compare_verdict(cost.ratio, run->method.threshold);
    cost.points = mem_copy(sweep.points, sweep.count, sizeof *sweep.points);
    cost.point_count = sweep.count;
    cost.split = split_refresh_cost(run, &cost, dispatch_cost(index, sweep));
    for (struct estimate ratio = cost.ratio; !isnan(ratio.value) && cost.ages < MOST_AGES;) {
        APPEND(cost.by_age, cost.ages, ratio);
        ratio = ratio_of(run, collect(index, sweep, cost.ages), family);
    }
    APPEND(analysis->refresh_costs, analysis->refresh_cost_count, cost);
}

void refresh_find_costs(const struct index *index, struct analysis *analysis)
{
    const struct run *run = index->run;
    struct sweep *sweeps = NEW(struct sweep, run->point_count);
    struct lookup known = {0};
    size_t count = 0, family = 0;

    for (size_t i = 0; i < run->point_count; i++) {
        if (!index_point(index, i).count)
            continue;
        size_t sweep = lookup_claim(&known, run_slice(run, i, run_axis(run, "refresh")), count);
        count += sweep == count;
        APPEND(sweeps[sweep].points, sweeps[sweep].count, i);
    }
    for (size_t i = 0; i < count; i++)
        family += sweeps[i].count > 1 || period_of(index, sweeps[i].points[0]) > 1;
    for (size_t i = 0; i < count; i++) {
        add_cost(index, sweeps[i], family, analysis);
        free(sweeps[i].points);
    }
    lookup_free(&known);
    free(sweeps);
}
