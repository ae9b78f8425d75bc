#include "study/replan.h"

#include "plan/counts.h"
#include "plan/search.h"
#include "study/tracing.h"
#include "util/clock.h"
#include "util/mem.h"

/* For each group, the fewest iterations among its points that have a plan; 0 if none has. */
static int64_t *planned_iterations(const struct run *run, const size_t *groups)
{
    int64_t *fewest = NEW(int64_t, run->point_count);

    for (size_t i = 0; i < run->point_count; i++) {
        int64_t own = run->points[i].settings.iterations, *group = &fewest[groups[i]];

        if (own > 0 && !run->points[i].awaits_plan)
            *group = *group ? MIN(*group, own) : own;
    }
    return fewest;
}

/* A point that is planned late takes its group's iterations, unless it is too slow for so many. */
static void choose_counts(const struct run *run, struct run *part, const struct cost *costs)
{
    size_t *groups = run_groups(run);
    int64_t *shared = planned_iterations(run, groups);

    counts_choose(part, costs, 0);
    for (size_t i = 0; i < run->point_count; i++) {
        struct settings *settings = &part->points[i].settings;

        if (run->points[i].settings.iterations == COUNT_AUTO && point_is_live(&part->points[i]) &&
            shared[groups[i]])
            settings->iterations =
                MAX(MIN(settings->iterations, shared[groups[i]]), settings->refresh);
    }
    free(shared);
    free(groups);
}

static int plan_part(const struct study *study, struct run *part, struct error *err)
{
    struct cost *costs = NEW(struct cost, part->point_count);
    int rc = search_algorithms(part, study->workers, err);

    if (rc == CX_OK)
        rc = pilot_run(part, study->workers, costs, NULL, NULL, err);
    if (rc == CX_OK)
        rc = tracing_run(part, study->workers, err);
    if (rc == CX_OK)
        choose_counts(study->run, part, costs);
    worker_pool_dismiss(study->workers);
    free(costs);
    return rc;
}

int replan_run(const struct study *study, struct store *store, struct error *err)
{
    struct run *run = study->run, part = *run;
    size_t waiting = 0;

    for (size_t i = 0; i < run->point_count; i++)
        waiting += run->points[i].awaits_plan;
    if (!waiting)
        return CX_OK;
    /* Plan a copy of the run in which only the waiting points are live. */
    part.points = NEW(struct point, run->point_count);
    for (size_t i = 0; i < run->point_count; i++) {
        part.points[i] = point_copy(&run->points[i], run->axes.count);
        part.points[i].status = run->points[i].awaits_plan ? STATUS_PENDING : STATUS_UNSUPPORTED;
    }
    int64_t start_ns = clock_now_ns();
    int rc = plan_part(study, &part, err);
    run->state.searched += clock_seconds_since(start_ns);
    run->state.elapsed = clock_seconds_since(study->origin_ns);
    for (size_t i = 0; i < run->point_count; i++) {
        struct point before = run->points[i], *after = &part.points[i];

        if (rc == CX_OK && before.awaits_plan) {
            if (point_is_live(after) && run->state.finished_replicates) {
                after->status = before.status;
                after->ended_in = 1;
            } else if (point_is_live(after)) {
                after->reason = NULL;
            }
            run->points[i] = *after;
            *after = before;
        }
        point_free(after);
    }
    free(part.points);
    return rc == CX_OK ? store_write_plan(store, run, err) : rc;
}
