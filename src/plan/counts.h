/* Chooses every `auto` warmup, iteration count and round count from the pilot's costs. */
#ifndef CX_PLAN_COUNTS_H
#define CX_PLAN_COUNTS_H

#include "plan/pilot.h"

/* Returns how long one replicate should take, in seconds. */
double counts_choose(struct run *run, const struct cost *costs);

#endif
