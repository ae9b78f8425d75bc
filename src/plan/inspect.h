/* One untimed call of each case of the user's code, in a process of its own. It shows the code's
 * mistakes before any time is spent, where the code runs, and what it returns. */
#ifndef CX_PLAN_INSPECT_H
#define CX_PLAN_INSPECT_H

#include "measure/worker_pool.h"
#include "run/run.h"

/* Fills in each live point's inspection, or rejects the point. With `only_to_locate`, that is done
 * only where the code could choose between a CPU and a GPU. Only an interruption is returned. */
int inspect_cases(struct run *run, struct worker_pool *workers, bool only_to_locate,
                  struct error *err);
/* Gives the point the device and the threads that its code chose, unless the experiment sets them.
 * Returns whether anything changed. What the user should know is added to `notes`. */
bool inspect_follow_code(struct point *point, struct names *notes);

#endif
