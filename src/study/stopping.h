/* When a run has had enough replicates. It looks at widths and at the clock, never at a verdict. */
#ifndef CX_STUDY_STOPPING_H
#define CX_STUDY_STOPPING_H

#include "model/run.h"

/* {0} to begin with. */
struct stopping {
    int64_t fewest; /* replicates that are made even beyond the budget */
    int64_t next_check;
    int64_t last_replicate; /* known once the precision has been met */
};

/* Asked after each replicate. `spent_s` counts against the budget, and `replicate_s` is what one
 * more would take. ENDING_UNFINISHED means go on. */
enum ending stopping_decide(struct stopping *stopping, const struct run *run, double spent_s,
                            double replicate_s);

#endif
