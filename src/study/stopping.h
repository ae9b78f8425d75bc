/* When a run has had enough replicates. It looks at widths and at the clock, never at a verdict. */
#ifndef CX_STUDY_STOPPING_H
#define CX_STUDY_STOPPING_H

#include "run/run.h"

/* Asked after each replicate. `left_s` is what remains of the budget, and `replicate_s` is what one
 * more would take. `fewest` are made even beyond the budget. ENDING_UNFINISHED means go on.
 * The rule keeps what it needs in the run's state. */
enum ending stopping_decide(struct run *run, int64_t fewest, double left_s, double replicate_s);
/* For a run that has regained a point. If it met its precision only without that, it goes on. */
void stopping_check_precision_again(struct run *run);

#endif
