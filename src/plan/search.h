/* `algorithm = search` and `remembered`: time every algorithm, once for each distinct problem. */
#ifndef CX_PLAN_SEARCH_H
#define CX_PLAN_SEARCH_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* Writes the winner into each layer of each searching point. Shards of one experiment remember it
 * for each other. Only an interruption is returned. */
int search_algorithms(struct run *run, struct worker_pool *workers, struct error *err);

#endif
