/* `algorithm = each`, and algorithms given by name. */
#ifndef CX_PLAN_ALGORITHMS_H
#define CX_PLAN_ALGORITHMS_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* Replaces a point that has `algorithm = each` by one point for every algorithm on offer. Then
 * copies each point's algorithm name into its layers. */
int algorithms_expand(struct run *run, struct worker_pool *workers, struct error *err);

#endif
