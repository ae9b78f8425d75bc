/* `algorithm = each`, and algorithms given by name. */
#ifndef CX_PLAN_ALGORITHMS_H
#define CX_PLAN_ALGORITHMS_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* Replaces each `each` point by one for every algorithm on offer, and writes names into layers. */
int algorithms_expand(struct run *run, struct worker_pool *workers, struct error *err);

#endif
