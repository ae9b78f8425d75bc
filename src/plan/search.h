/* `algorithm = search` and `remembered`: time every algorithm, once for each distinct problem. */
#ifndef CX_PLAN_SEARCH_H
#define CX_PLAN_SEARCH_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* Writes the fastest algorithm into each layer of each point that asks for a search. The shards of
 * an experiment share their winners through the cache. Fails only if interrupted. */
int search_algorithms(struct run *run, struct worker_pool *workers, struct error *err);

#endif
