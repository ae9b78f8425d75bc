/* Finds out which kernels each point runs, and on a GPU for how long. */
#ifndef CX_STUDY_TRACING_H
#define CX_STUDY_TRACING_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* It may use the workers that are alive, and leaves them unfit for samples, so the caller dismisses
 * them. A point that cannot be traced is still timed. Only an interruption is returned. */
int tracing_run(struct run *run, struct worker_pool *workers, struct error *err);

#endif
