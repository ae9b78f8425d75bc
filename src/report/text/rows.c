/* Rows are chosen in this order until the table is full: a few points that failed, those that a
 * finding names, the fastest and the slowest, and then the differences. A point's baseline is shown
 * with it. For a network, the layers with the largest shares are chosen instead. */
#include "report/text/rows.h"

#include <math.h>

#include "util/lookup.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* What a longer table is cut to, and how many of those rows may be of points without a time. */
enum { MOST_ROWS = 20, MOST_FAILURES = 4 };
/* Where the cost of a refresh is the answer, the table only illustrates it. */
enum { MOST_ROWS_OF_REFRESHES = 8 };

struct selection {
    const struct run *run;
    const struct analysis *analysis;
    bool *taken;
    size_t count, most;
};

static void take_alone(struct selection *selection, size_t point)
{
    selection->count += !selection->taken[point];
    selection->taken[point] = true;
}

static void take(struct selection *selection, size_t point)
{
    if (selection->count >= selection->most || selection->taken[point])
        return;
    take_alone(selection, point);
    for (size_t i = 0; i < selection->analysis->comparison_count; i++) {
        const struct pair *pair = &selection->analysis->comparisons[i].pair;

        if (pair->point == (int64_t)point && !pair->parts)
            take_alone(selection, (size_t)pair->baseline);
    }
}

/* Takes one failed or unsupported point for each distinct reason. */
static void take_failures(struct selection *selection)
{
    struct lookup reasons = {0};

    for (size_t i = 0; i < selection->run->point_count && reasons.count < MOST_FAILURES; i++) {
        const struct point *point = &selection->run->points[i];

        if (!point_is_live(point) &&
            lookup_claim(&reasons, text_intern(point->reason ? point->reason : ""), i) == i)
            take_alone(selection, i);
    }
    lookup_free(&reasons);
}

static double size_of(const struct comparison *comparison)
{
    return fabs(log(comparison->ratio.value));
}

/* If the differences do not all fit, takes the largest and an even spread of the rest. In a sweep,
 * the largest few would all be at one end. */
static void take_differences(struct selection *selection)
{
    const struct analysis *analysis = selection->analysis;
    const struct comparison *largest = NULL;
    size_t *points = NULL, count = 0;

    for (const struct comparison *each = analysis->comparisons;
         each < analysis->comparisons + analysis->comparison_count; each++) {
        if (!verdict_is_difference(each->verdict) && each->verdict != VERDICT_INVALID)
            continue;
        APPEND(points, count, (size_t)each->pair.point);
        largest = !largest || size_of(each) > size_of(largest) ? each : largest;
    }
    if (largest)
        take(selection, (size_t)largest->pair.point);
    /* Each may need a second row for its baseline. */
    size_t spread = MIN(count, (selection->most - MIN(selection->count, selection->most)) / 2);
    for (size_t i = 0; i < spread; i++)
        take(selection, points[i * count / spread]);
    for (size_t i = 0; count <= selection->most && i < count; i++)
        take(selection, points[i]);
    free(points);
}

static void take_landmarks(struct selection *selection)
{
    const struct analysis *analysis = selection->analysis;
    size_t fastest, slowest;

    /* Periods are usually listed in rising order, so the first point refreshes most often. */
    for (size_t i = 0; i < analysis->refresh_cost_count; i++)
        take(selection, analysis->refresh_costs[i].points[0]);
    for (size_t i = 0; i < analysis->findings_shown; i++)
        if (!analysis->findings[i].is_of_the_run)
            take(selection, analysis->findings[i].strongest);
    if (!analysis->refresh_cost_count &&
        analysis_find_extremes(selection->run, analysis, &fastest, &slowest)) {
        take(selection, fastest);
        take(selection, slowest);
    }
}

/* Fills the remaining rows with further refresh periods, taking from each sweep in turn. */
static void take_refreshes(struct selection *selection)
{
    const struct analysis *analysis = selection->analysis;

    for (size_t next = 1; next < selection->most; next++)
        for (size_t i = 0; i < analysis->refresh_cost_count; i++)
            if (next < analysis->refresh_costs[i].point_count)
                take(selection, analysis->refresh_costs[i].points[next]);
}

/* Whether every comparison is one of two refresh rates. */
static bool is_about_refreshes(const struct run *run, const struct analysis *analysis)
{
    int axis = run_axis(run, "refresh");

    for (size_t i = 0; analysis->refresh_cost_count && i < analysis->comparison_count; i++) {
        const struct pair *pair = &analysis->comparisons[i].pair;

        if (run_slice(run, (size_t)pair->point, axis) !=
            run_slice(run, (size_t)pair->baseline, axis))
            return false;
    }
    return analysis->refresh_cost_count;
}

/* Each layer of the first network in the order of its share, with all its points. */
static void list_layers(struct selection *selection, struct rows_shown *rows)
{
    const struct run *run = selection->run;
    const struct network *network = selection->analysis->networks;
    int axis = run_axis(run, "shape");

    for (size_t i = 0; i < network->point_count && rows->count < selection->most; i++) {
        const char *layer = run->points[network->points[i]].axes[axis];

        for (size_t point = 0; point < run->point_count && rows->count < LONGEST_WHOLE_TABLE;
             point++) {
            if (run->points[point].axes[axis] == layer) {
                rows->points[rows->count++] = point;
                selection->taken[point] = false;
            }
        }
    }
}

struct rows_shown rows_that_matter(const struct run *run, const struct analysis *analysis)
{
    bool of_refreshes = is_about_refreshes(run, analysis);
    struct selection selection = {.run = run,
                                  .analysis = analysis,
                                  .taken = NEW(bool, run->point_count),
                                  .most = of_refreshes ? MOST_ROWS_OF_REFRESHES : MOST_ROWS};
    struct rows_shown rows = {.points = NEW(size_t, run->point_count)};
    bool is_whole = !analysis->network_count &&
                    run->point_count <= (of_refreshes ? selection.most : LONGEST_WHOLE_TABLE);

    take_failures(&selection);
    if (analysis->network_count) {
        list_layers(&selection, &rows);
    } else {
        take_landmarks(&selection);
        take_differences(&selection);
        take_refreshes(&selection);
    }
    for (size_t i = 0; i < run->point_count; i++)
        if (is_whole || selection.taken[i])
            rows.points[rows.count++] = i;
    free(selection.taken);
    return rows;
}

const char *rows_describe_the_rest(const struct run *run, const struct analysis *analysis,
                                   const struct rows_shown *rows)
{
    size_t differences = 0, without_times = run->point_count - run_count_status(run, STATUS_OK) -
                                            run_count_status(run, STATUS_PENDING);
    struct buffer kinds = {0};

    if (rows->count == run->point_count)
        return NULL;
    bool *shown = NEW(bool, run->point_count);
    for (size_t i = 0; i < rows->count; i++) {
        shown[rows->points[i]] = true;
        without_times -= !point_is_live(&run->points[rows->points[i]]);
    }
    for (size_t i = 0; i < analysis->comparison_count; i++)
        differences += verdict_is_difference(analysis->comparisons[i].verdict) &&
                       !shown[analysis->comparisons[i].pair.point];
    free(shown);
    if (analysis->comparison_count)
        buffer_printf(&kinds, ", %s of them slower or faster",
                      differences ? text_format("%zu", differences) : "none");
    if (without_times)
        buffer_printf(&kinds, ", %s%zu without a time", kinds.length ? "and " : "", without_times);
    const char *text = buffer_finish(&kinds);
    return text_format("--verbose and summary.csv have %s%s.",
                       units_count((double)(run->point_count - rows->count), "more row"), text);
}
