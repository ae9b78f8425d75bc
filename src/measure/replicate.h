/* Carries out one replicate of a frozen plan, in freshly started workers. */
#ifndef CX_MEASURE_REPLICATE_H
#define CX_MEASURE_REPLICATE_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* Called between visits, when nothing is being timed. An error from it ends the replicate.
 * `visit` is NULL where the point has just been rejected; `changed` says that the point has. */
typedef int replicate_observer(void *context, size_t point, bool changed, const struct visit *visit,
                               struct error *err);

struct replicate {
    struct run *run;
    struct worker_pool *workers;
    int64_t number;
    int64_t origin_ns;           /* from which visits are dated */
    const bool *only;            /* the points that take part; NULL for all */
    replicate_observer *observe; /* may be NULL */
    void *context;
};

/* Appends the visits to the run. A point that fails is marked and the others go on; only an
 * interruption or the observer's error is returned. */
int replicate_run(const struct replicate *replicate, struct error *err);

#endif
