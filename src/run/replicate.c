#include "run/replicate.h"

#include <math.h>

#include "run/schedule.h"
#include "run/shard.h"
#include "util/clock.h"
#include "util/mem.h"

struct replicate {
    struct run *run;
    struct worker_pool *workers;
    int64_t number;
    int64_t origin_ns;
    replicate_observer *observe;
    void *context;
};

static int visit_point(const struct replicate *replicate, size_t index, int64_t round,
                       struct error *err)
{
    struct run *run = replicate->run;
    struct point *point = &run->points[index];
    struct visit_request request = {
        .seed = schedule_data_seed(&run->method, replicate->number, round),
        .verify = point->status == STATUS_PENDING,
        .evidence = point->status == STATUS_PENDING,
    };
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
        point_reject(point, rc, err);
        point->ended_in = replicate->number + 1;
        return replicate->observe(replicate->context, index, true, NULL, err);
    }
    if (request.verify)
        point_accept(point, &visit, &run->machine);
    visit.point = (int64_t)index;
    visit.replicate = replicate->number;
    visit.round = round;
    visit.began = began;
    APPEND(run->visits, run->visit_count, visit);
    return replicate->observe(replicate->context, index, request.verify, &visit, err);
}

int replicate_run(struct run *run, struct worker_pool *workers, int64_t number, int64_t origin_ns,
                  replicate_observer *observe, void *context, struct error *err)
{
    struct replicate replicate = {.run = run,
                                  .workers = workers,
                                  .number = number,
                                  .origin_ns = origin_ns,
                                  .observe = observe,
                                  .context = context};
    size_t *groups = run_groups(run), *order = NEW(size_t, run->point_count);
    bool *own = shard_points(run, groups, number);
    int rc = CX_OK;

    for (int64_t round = 0; rc == CX_OK && round < run->method.rounds; round++) {
        schedule_round(run, groups, number, round, order);
        for (size_t i = 0; rc == CX_OK && i < run->point_count; i++)
            if (own[order[i]] && point_is_live(&run->points[order[i]]))
                rc = visit_point(&replicate, order[i], round, err);
    }
    worker_pool_dismiss(workers);
    free(own);
    free(groups);
    free(order);
    return rc;
}
