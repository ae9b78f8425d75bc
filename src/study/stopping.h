/* Decides when a run has enough replicates, from the intervals' widths and the time spent. It never
 * looks at a verdict, since stopping on one would raise the rate of false verdicts. */
#ifndef CX_STUDY_STOPPING_H
#define CX_STUDY_STOPPING_H

#include "run/run.h"

/* Call it after each replicate. `left_s` is what remains of the budget, and `replicate_s` is what
 * one more replicate would take. At least `fewest` are made, even beyond the budget. Returns
 * ENDING_UNFINISHED if the run should go on, and keeps its own state in run->state. */
enum ending stopping_decide(struct run *run, int64_t fewest, double left_s, double replicate_s);
/* Call it when a failed point has caught up. If the precision was met only because that point was
 * missing, the run goes on. */
void stopping_check_precision_again(struct run *run);

#endif
