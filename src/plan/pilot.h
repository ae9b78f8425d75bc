/* A few discarded samples of each distinct point, to learn what its steps cost. */
#ifndef CX_PLAN_PILOT_H
#define CX_PLAN_PILOT_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* Wall time, in seconds. */
struct cost {
    double operation;
    double per_sample; /* flushing, waiting and reading timers */
    double refresh;
    double per_visit; /* plan, buffers, data and messages */
    double start;     /* a new worker */
    double loading; /* what its first visit to the point takes beyond a later one: compiling, say */
    int64_t settling;    /* calls that a new visit was seen to need before its time is steady */
    size_t worker;       /* the same for points that share one */
    bool shares_loading; /* with an earlier point */
    bool can_alternate;  /* its worker makes joint visits */
};

/* The fewest untimed calls after which the point has surely settled. */
int64_t cost_least_warmup(const struct cost *cost, const struct point *point);
/* With its part of the refreshes. */
double cost_of_sample(const struct cost *cost, const struct settings *settings);

/* Fills one cost for each live point, and rejects those that cannot run. Only an interruption is
 * returned. */
int pilot_run(struct run *run, struct worker_pool *workers, struct cost *costs,
              void (*show)(void *context, double fraction, double spent_s), void *context,
              struct error *err);

#endif
