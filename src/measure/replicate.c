#include "measure/replicate.h"

#include <math.h>

#include "measure/schedule.h"
#include "measure/shard.h"
#include "util/clock.h"
#include "util/mem.h"

static int notify(const struct replicate *replicate, size_t point, bool changed,
                  const struct visit *visit, struct error *err)
{
    return replicate->observe ? replicate->observe(replicate->context, point, changed, visit, err)
                              : CX_OK;
}

static struct visit_request request_for(const struct replicate *replicate, size_t index,
                                        int64_t round)
{
    bool unchecked = replicate->run->points[index].status == STATUS_PENDING;

    return (struct visit_request){
        .seed = schedule_data_seed(&replicate->run->method, replicate->number, round),
        .verify = unchecked,
        .evidence = unchecked};
}

/* Takes ownership of the visit. */
static int keep_visit(const struct replicate *replicate, size_t index, int64_t round, double began,
                      struct visit *visit, struct error *err)
{
    struct run *run = replicate->run;
    bool checked = run->points[index].status == STATUS_PENDING && !visit->abandoned;

    if (checked)
        point_accept(&run->points[index], visit);
    visit->point = (int64_t)index;
    visit->replicate = replicate->number;
    visit->round = round;
    visit->began = began;
    APPEND(run->visits, run->visit_count, *visit);
    return notify(replicate, index, checked, visit, err);
}

/* Stores the visits that a pause interrupted in the last request, marked so that none counts. */
static int keep_interrupted(const struct replicate *replicate, const size_t *points, int64_t round,
                            double began, struct error *err)
{
    struct worker_pool *workers = replicate->workers;
    int rc = CX_OK;

    for (size_t i = 0; rc == CX_OK && i < workers->cut_count; i++) {
        struct visit cut = workers->cut_visits[i];

        workers->cut_visits[i] = visit_blank();
        cut.abandoned = true;
        rc = keep_visit(replicate, points[cut.point], round, began, &cut, err);
    }
    return rc;
}

/* Takes ownership of the visits of one successful request. */
static int keep_visits(const struct replicate *replicate, const size_t *points, size_t count,
                       int64_t round, double began, struct visit *visits, struct error *err)
{
    int rc = keep_interrupted(replicate, points, round, began, err);

    for (size_t i = 0; i < count; i++) {
        if (rc == CX_OK)
            rc = keep_visit(replicate, points[i], round, began, &visits[i], err);
        else
            visit_free(&visits[i]);
    }
    return rc;
}

static int visit_point(const struct replicate *replicate, size_t index, int64_t round,
                       struct error *err)
{
    struct run *run = replicate->run;
    struct point *point = &run->points[index];
    struct visit_request request = request_for(replicate, index, round);
    struct visit visit;
    int rc = worker_pool_ready(replicate->workers, &point->settings, err);
    double began = clock_seconds_since(replicate->origin_ns);

    if (rc == CX_OK)
        rc = worker_pool_visit(replicate->workers, &point->settings, &request, &visit, err);
    if (run->method.isolate == ISOLATE_YES)
        worker_pool_dismiss(replicate->workers);
    if (rc == CX_EINTERRUPTED)
        return rc;
    if (rc != CX_OK) {
        run_reject_point(run, index, rc, err);
        point->ended_in = replicate->number + 1;
        return notify(replicate, index, true, NULL, err);
    }
    return keep_visits(replicate, &index, 1, round, began, &visit, err);
}

/* A failed joint visit does not show which point was at fault. So its points get separate visits
 * from then on, and only a point that fails alone is lost. */
static int visit_separately(const struct replicate *replicate, const size_t *points, size_t count,
                            int64_t round, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        replicate->run->points[points[i]].turns = (struct turns){0};
        replicate->run->points[points[i]].kept_apart = "a joint visit failed";
        TRY(notify(replicate, points[i], true, NULL, err));
        TRY(visit_point(replicate, points[i], round, err));
    }
    return CX_OK;
}

static int visit_jointly(const struct replicate *replicate, const size_t *points, size_t count,
                         int64_t round, struct error *err)
{
    const struct run *run = replicate->run;
    struct settings settings[JOINT_POINTS_MAX];
    struct visit_request requests[JOINT_POINTS_MAX];
    struct visit visits[JOINT_POINTS_MAX];

    for (size_t i = 0; i < count; i++) {
        settings[i] = run->points[points[i]].settings;
        requests[i] = request_for(replicate, points[i], round);
    }
    int rc = worker_pool_ready(replicate->workers, settings, err);
    double began = clock_seconds_since(replicate->origin_ns);
    if (rc == CX_OK)
        rc = worker_pool_visit_jointly(replicate->workers, settings, requests, count,
                                       run->points[*points].turns, visits, err);
    if (rc != CX_OK)
        return rc == CX_EINTERRUPTED ? rc : visit_separately(replicate, points, count, round, err);
    return keep_visits(replicate, points, count, round, began, visits, err);
}

/* A joint visit is made when the first of its points comes up in `order`. The others follow
 * closely, because the points of a group are adjacent there. */
static int run_round(const struct replicate *replicate, const size_t *order, const size_t *groups,
                     bool *due, int64_t round, struct error *err)
{
    const struct run *run = replicate->run;

    for (size_t at = 0; at < run->point_count; at++) {
        const struct point *point = &run->points[order[at]];
        size_t points[JOINT_POINTS_MAX] = {order[at]}, count = 1;

        if (!due[order[at]])
            continue;
        for (size_t next = at + 1;
             point->turns.burst > 0 && count < JOINT_POINTS_MAX && next < run->point_count &&
             groups[order[next]] == groups[*points];
             next++) {
            if (due[order[next]] && run->points[order[next]].joint == point->joint) {
                due[order[next]] = false;
                points[count++] = order[next];
            }
        }
        TRY(count > 1 ? visit_jointly(replicate, points, count, round, err)
                      : visit_point(replicate, *points, round, err));
    }
    return CX_OK;
}

int replicate_run(const struct replicate *replicate, struct error *err)
{
    struct run *run = replicate->run;
    int64_t number = replicate->number;
    size_t *groups = run_groups(run), *order = NEW(size_t, run->point_count);
    bool *own = shard_points(run, groups, number), *due = NEW(bool, run->point_count);
    int rc = CX_OK;

    for (int64_t round = 0; rc == CX_OK && round < run->method.rounds; round++) {
        schedule_round(run, groups, number, round, order);
        for (size_t i = 0; i < run->point_count; i++)
            due[i] = own[i] && point_is_live(&run->points[i]) &&
                     (!replicate->only || replicate->only[i]);
        rc = run_round(replicate, order, groups, due, round, err);
    }
    worker_pool_dismiss(replicate->workers);
    free(due);
    free(own);
    free(groups);
    free(order);
    return rc;
}
