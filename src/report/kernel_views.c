#include "report/kernel_views.h"

#include <math.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"

static const struct implementation *ran_at(const struct run *run, size_t point)
{
    return &run->points[point].implementation;
}

static double slowest_side(const struct kernel_row *row)
{
    double seconds = 0;

    for (size_t side = 0; side < VIEW_SIDES; side++)
        seconds = fmax(seconds, row->seconds[side]);
    return seconds;
}

static int slowest_first(const void *left, const void *right)
{
    const struct kernel_row *a = left, *b = right;

    return slowest_side(a) != slowest_side(b)
               ? (slowest_side(a) < slowest_side(b)) - (slowest_side(a) > slowest_side(b))
               : strcmp(a->name, b->name);
}

static void fill_rows(const struct run *run, struct kernel_view *view)
{
    struct kernel_row *rows = NULL;
    struct names names = {0};
    size_t count = 0;

    for (size_t side = 0; side < view->side_count; side++)
        if (!ran_at(run, view->points[side])->kernel_count)
            return;
    for (size_t side = 0; side < view->side_count; side++) {
        const struct implementation *ran = ran_at(run, view->points[side]);

        for (const struct kernel_use *use = ran->kernels; use < ran->kernels + ran->kernel_count;
             use++) {
            size_t row = names_include(&names, use->name);

            if (row >= count)
                APPEND(
                    rows, count,
                    (struct kernel_row){.name = use->name, .role = kernel_role_names[use->role]});
            rows[row].calls[side] += use->calls;
            rows[row].seconds[side] += use->seconds;
        }
    }
    if (count)
        qsort(rows, count, sizeof *rows, slowest_first);
    view->row_count = MIN(count, VIEW_ROWS);
    for (size_t i = 0; i < view->row_count; i++)
        view->rows[i] = rows[i];
    for (struct kernel_row *rest = &view->rows[VIEW_ROWS - 1]; count > VIEW_ROWS; count--) {
        rest->name = text_format("%zu others", names.count - VIEW_ROWS + 1);
        rest->role = NULL;
        for (size_t side = 0; side < view->side_count; side++) {
            rest->calls[side] += rows[count - 1].calls[side];
            rest->seconds[side] += rows[count - 1].seconds[side];
        }
    }
    names_free(&names);
    free(rows);
}

static bool run_alike(const struct run *run, size_t point, size_t other)
{
    return !implementation_extra_kernel(ran_at(run, point), ran_at(run, other), NULL) &&
           !implementation_extra_kernel(ran_at(run, other), ran_at(run, point), NULL);
}

/* How much it deserves a view: most for a large difference, and 0 if the kernels tell nothing. */
static double weight_of(const struct run *run, const struct comparison *comparison)
{
    size_t point = (size_t)comparison->pair.point, baseline = (size_t)comparison->pair.baseline;
    bool differs = verdict_is_difference(comparison->verdict);

    bool traced = ran_at(run, point)->kernel_count && ran_at(run, baseline)->kernel_count;

    /* Sides that differ only in the refresh period run the same kernels. */
    int refresh = run_axis(run, "refresh");
    if (refresh >= 0 && run_slice(run, point, refresh) == run_slice(run, baseline, refresh))
        return 0;
    if (differs && traced && workload_of(&run->points[point].settings)->has_source)
        return 2 + fabs(log(comparison->ratio.value));
    if (!(differs && !isnan(comparison->split.dispatch)) &&
        (!traced || comparison->pair.parts || run_alike(run, point, baseline)))
        return 0;
    return differs ? 2 + fabs(log(comparison->ratio.value)) : 1;
}

/* The baseline and the point. A chain's baselines are its layers, if they all fit. */
static struct kernel_view view_of(const struct comparison *comparison)
{
    struct kernel_view view = {.comparison = comparison};
    int64_t baselines = MAX(comparison->pair.parts, 1);

    for (int64_t i = 0; baselines < VIEW_SIDES && i < baselines; i++)
        view.points[view.side_count++] = (size_t)(comparison->pair.baseline + i);
    view.points[view.side_count++] = (size_t)comparison->pair.point;
    return view;
}

static size_t find_comparisons(const struct run *run, const struct analysis *analysis,
                               struct kernel_view views[MOST_VIEWS])
{
    double *weights = NEW(double, analysis->comparison_count + 1);
    size_t count = 0;

    for (size_t i = 0; i < analysis->comparison_count; i++)
        weights[i] = weight_of(run, &analysis->comparisons[i]);
    for (; count < MOST_VIEWS; count++) {
        size_t best = 0;

        for (size_t i = 0; i < analysis->comparison_count; i++)
            best = weights[i] > weights[best] ? i : best;
        if (!(weights[best] > 0))
            break;
        weights[best] = 0;
        views[count] = view_of(&analysis->comparisons[best]);
    }
    free(weights);
    return count;
}

/* Fills the view with points whose kernels differ, and returns whether it is worth showing. One CPU
 * kernel for each point is not, since the report names that as the implementation. */
static bool find_unlike_points(const struct run *run, struct kernel_view *view)
{
    bool telling = false;

    *view = (struct kernel_view){0};
    for (size_t i = 0; i < run->point_count && view->side_count < VIEW_SIDES; i++) {
        bool is_new = run->points[i].status == STATUS_OK && ran_at(run, i)->kernel_count;

        for (size_t side = 0; is_new && side < view->side_count; side++)
            is_new =
                !run_alike(run, i, view->points[side]) ||
                !text_equal(ran_at(run, i)->framework, ran_at(run, view->points[side])->framework);
        if (is_new) {
            view->points[view->side_count++] = i;
            telling |= run->points[i].asynchronous || ran_at(run, i)->kernel_count > 1;
        }
    }
    return telling;
}

size_t kernel_views_find(const struct run *run, const struct analysis *analysis,
                         struct kernel_view views[MOST_VIEWS])
{
    size_t count = find_comparisons(run, analysis, views);

    if (!count && find_unlike_points(run, views))
        count = 1;
    for (size_t i = 0; i < count; i++)
        fill_rows(run, &views[i]);
    return count;
}

double kernel_view_total(const struct kernel_view *view, size_t side)
{
    double seconds = 0;

    for (size_t i = 0; i < view->row_count; i++)
        seconds += view->rows[i].seconds[side];
    return seconds;
}
