/* Decides which compared points share their visits, and how closely they take turns. */
#ifndef CX_PLAN_TURNS_H
#define CX_PLAN_TURNS_H

#include "plan/pilot.h"

/* Sets each point's `joint` and `turns`, or else its `kept_apart`. Call it before the counts are
 * chosen. Points that cannot take turns keep separate visits, so it fails only if interrupted. */
int turns_choose(struct run *run, struct worker_pool *workers, struct cost *costs,
                 struct error *err);

#endif
