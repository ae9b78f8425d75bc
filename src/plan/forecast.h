/* Costs from the settings alone, in place of a pilot's. Shards use them, since each must arrive at
 * the same plan without hearing from the others. */
#ifndef CX_PLAN_FORECAST_H
#define CX_PLAN_FORECAST_H

#include "plan/pilot.h"

void forecast_costs(const struct run *run, struct cost *costs);
/* Replaces replicates = auto, which would have shards stop at different places. */
void forecast_replicates(struct run *run);

#endif
