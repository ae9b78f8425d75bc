#include "plan/pilot.h"

#include <math.h>

#include "util/clock.h"
#include "util/lookup.h"
#include "util/mem.h"

enum { PILOT_SAMPLES = 4, PILOT_REFRESH = 2 };
static const double BUDGET_SHARE = 0.05, LEAST_TIME_LIMIT_S = 0.05;
/* A first call of this length may be all loading, so it is never taken at its word. */
static const double LONGEST_LOADING_S = 0.25;

/* Counts and waits scale in known ways, so points that differ only in them share one pilot. */
static struct settings pilot_settings(const struct settings *settings)
{
    struct settings pilot = settings_brief(settings);

    pilot.iterations = PILOT_SAMPLES;
    pilot.refresh = settings->refresh ? PILOT_REFRESH : REFRESH_NEVER;
    pilot.sync = SYNC_EACH;
    return pilot;
}

static struct cost cost_of(const struct visit *visit, const struct settings *pilot,
                           double round_trip)
{
    struct cost cost = {.operation = INFINITY, .per_sample = visit->count > 1 ? INFINITY : 0};
    size_t last = visit->count - 1;

    for (size_t i = 0; i <= last; i++) {
        double gap = i ? fmax(visit->starts[i] - visit->starts[i - 1] - visit->times[i - 1], 0) : 0;

        cost.operation = fmin(cost.operation, visit->times[i]);
        if (i % PILOT_REFRESH)
            cost.per_sample = fmin(cost.per_sample, gap);
        else if (i && pilot->refresh)
            cost.refresh = fmax(gap - cost.per_sample, 0);
    }
    cost.operation = fmax(cost.operation, 1e-9);
    double sampling = visit->starts[last] + visit->times[last] - visit->starts[0];
    cost.per_visit = fmax(fmax(round_trip, visit->wall) - sampling - cost.refresh, 0);
    return cost;
}

static int measure(struct worker_pool *workers, const struct settings *pilot, double time_limit,
                   struct cost *cost, double *round_trip, struct error *err)
{
    int64_t start_ns = clock_now_ns();
    struct visit visit;

    TRY(worker_pool_visit(workers, pilot, &(struct visit_request){.time_limit = time_limit}, &visit,
                          err));
    *round_trip = clock_seconds_since(start_ns);
    *cost = cost_of(&visit, pilot, *round_trip);
    visit_free(&visit);
    return CX_OK;
}

/* The first visit also pays for loading code and creating a plan, which a process does once. A
 * second, where the budget can spare it, tells the two apart. */
static int pilot_point(struct worker_pool *workers, const struct settings *pilot, double allowance,
                       struct cost *cost, struct error *err)
{
    double time_limit = fmax(allowance / 2, LEAST_TIME_LIMIT_S), first, second;

    TRY(worker_pool_ready(workers, pilot, err));
    TRY(measure(workers, pilot, time_limit, cost, &first, err));
    second = first;
    if (first < fmax(allowance, LONGEST_LOADING_S) || cost->per_visit > first / 2)
        TRY(measure(workers, pilot, time_limit, cost, &second, err));
    cost->worker = workers->running;
    cost->start = worker_pool_start_time(workers);
    cost->loading = fmax(first - second, 0);
    return CX_OK;
}

int pilot_run(struct run *run, struct worker_pool *workers, struct cost *costs,
              void (*show)(void *context, double fraction, double spent_s), void *context,
              struct error *err)
{
    double allowance = BUDGET_SHARE * run->method.budget / (double)run->point_count;
    struct lookup piloted = {0};
    int64_t start_ns = clock_now_ns();
    int rc = CX_OK;

    for (size_t i = 0; rc != CX_EINTERRUPTED && i < run->point_count; i++) {
        struct point *point = &run->points[i];

        if (!point_is_live(point))
            continue;
        struct settings pilot = pilot_settings(&point->settings);
        size_t twin = lookup_claim(&piloted, settings_identity(&pilot), i);
        if (twin != i) {
            costs[i] = costs[twin];
            costs[i].shares_loading = true;
            point->status = run->points[twin].status;
            point->reason = run->points[twin].reason;
            continue;
        }
        rc = pilot_point(workers, &pilot, allowance, &costs[i], err);
        if (rc != CX_OK && rc != CX_EINTERRUPTED)
            point_reject(point, rc, err);
        show(context, (double)(i + 1) / (double)run->point_count, clock_seconds_since(start_ns));
    }
    lookup_free(&piloted);
    return rc == CX_EINTERRUPTED ? rc : CX_OK;
}
