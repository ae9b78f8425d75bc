/* A few discarded samples of each distinct point, to learn what its steps cost. */
#ifndef CX_PLAN_PILOT_H
#define CX_PLAN_PILOT_H

#include "model/run.h"
#include "run/worker_pool.h"

/* Wall time, in seconds. */
struct cost {
    double operation;
    double per_sample; /* flushing, waiting and reading timers */
    double refresh;
    double per_visit; /* plan, buffers, data and messages */
    double start;     /* a new worker */
    double loading; /* what its first visit to the point takes beyond a later one: compiling, say */
    size_t worker;  /* the same for points that share one */
    bool shares_loading; /* with an earlier point */
};

/* Fills one cost for each live point, and rejects those that cannot run. Only an interruption is
 * returned. */
int pilot_run(struct run *run, struct worker_pool *workers, struct cost *costs,
              void (*show)(void *context, double fraction, double spent_s), void *context,
              struct error *err);

#endif
