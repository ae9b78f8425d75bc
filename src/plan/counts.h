/* Chooses every `auto` warmup, iteration count and round count from the pilot's costs. */
#ifndef CX_PLAN_COUNTS_H
#define CX_PLAN_COUNTS_H

#include "plan/pilot.h"

/* Returns how long one replicate should take, in seconds. */
double counts_choose(struct run *run, const struct cost *costs);
/* Whether it is the starting of workers, and their compiling, that fills the budget. */
bool counts_starting_dominates(const struct run *run, const struct cost *costs);

#endif
