/* What was seen of each point besides its time, from figures that its visits took outside the
 * timed intervals. Times are in seconds, and NaN is "unknown". */
#ifndef CX_ANALYZE_OBSERVATIONS_H
#define CX_ANALYZE_OBSERVATIONS_H

#include "run/run.h"

struct observations {
    double time;             /* of one operation, by the run's statistic */
    double gap;              /* the untimed pause before a usual sample */
    double refresh_gap;      /* the same before a sample that follows a refresh */
    double page_faults;      /* for each operation */
    double context_switches; /* for each sample */
    double busy_cores;
    double subnormal_input, subnormal_weights, subnormal_output;
    double planning, converting;
    double clock_mhz;
    /* The time and the clock rate in its slowest third of visits, over those in its fastest. */
    double time_spread, clock_spread;
    /* The overhead of measuring it again, for each new process and for each visit. */
    double per_process, per_visit;
};

/* One for each point. The run needs its samples' start times. The caller frees. */
struct observations *observations_gather(const struct run *run);

#endif
