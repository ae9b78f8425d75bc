/* Finds out which kernels each point runs, and on a GPU for how long. */
#ifndef CX_STUDY_TRACING_H
#define CX_STUDY_TRACING_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* Tracing can slow a worker for good, so the caller must dismiss the workers before taking samples.
 * A point that cannot be traced is still timed. Fails only if interrupted. */
int tracing_run(struct run *run, struct worker_pool *workers, struct error *err);

#endif
