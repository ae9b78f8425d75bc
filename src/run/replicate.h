/* Carries out one replicate of a frozen plan, in freshly started workers. */
#ifndef CX_RUN_REPLICATE_H
#define CX_RUN_REPLICATE_H

#include "model/run.h"
#include "run/worker_pool.h"

/* Called between visits, when nothing is being timed. An error from it ends the replicate.
 * `visit` is NULL where the point has just been rejected; `changed` says that the point has. */
typedef int replicate_observer(void *context, size_t point, bool changed, const struct visit *visit,
                               struct error *err);

/* Appends the visits to the run. A point that fails is marked and the others go on; only an
 * interruption or the observer's error is returned. Visits are dated from `origin_ns`. */
int replicate_run(struct run *run, struct worker_pool *workers, int64_t number, int64_t origin_ns,
                  replicate_observer *observe, void *context, struct error *err);

#endif
