/* How many calls a point takes to reach its steady time, in each new visit. */
#ifndef CX_PLAN_SETTLING_H
#define CX_PLAN_SETTLING_H

#include "plan/pilot.h"

/* Sets the cost's `settling` and corrects its `operation`, using discarded visits of about
 * `allowance_s` at most. If that is too short to tell anything, it changes neither. */
int settling_measure(struct worker_pool *workers, const struct settings *pilot, double allowance_s,
                     struct cost *cost, struct error *err);

#endif
