/* Carries out one replicate of a frozen plan, in freshly started workers. */
#ifndef CX_MEASURE_REPLICATE_H
#define CX_MEASURE_REPLICATE_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* Called between visits, when nothing is being timed. An error from it ends the replicate.
 * `changed` says that the point itself has changed and needs storing. `visit` is NULL if there is
 * no new visit, as when the point has just been rejected. */
typedef int replicate_observer(void *context, size_t point, bool changed, const struct visit *visit,
                               struct error *err);

struct replicate {
    struct run *run;
    struct worker_pool *workers;
    int64_t number;
    int64_t origin_ns;           /* the time from which each visit's `began` is counted */
    const bool *only;            /* the points that take part; NULL for all */
    replicate_observer *observe; /* may be NULL */
    void *context;
};

/* Appends the visits to the run. A point that fails is marked, and the others go on. Fails only if
 * interrupted, or if the observer fails. */
int replicate_run(const struct replicate *replicate, struct error *err);

#endif
