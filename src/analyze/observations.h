/* What was seen of each point, from figures that its visits took outside the timed intervals. */
#ifndef CX_ANALYZE_OBSERVATIONS_H
#define CX_ANALYZE_OBSERVATIONS_H

#include "model/observations.h"
#include "model/run.h"

/* One for each point. The run needs its samples' start times. The caller frees. */
struct observations *observations_gather(const struct run *run);

#endif
