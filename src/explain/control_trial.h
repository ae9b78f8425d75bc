/* A trial of some of a difference's controls: its sides, what it will cost, and what it showed. */
#ifndef CX_EXPLAIN_CONTROL_TRIAL_H
#define CX_EXPLAIN_CONTROL_TRIAL_H

#include "explain/control.h"

enum { MOST_CONTROLS_IN_A_TRIAL = 32 };

struct control_trial {
    const struct controls *all;
    /* The unchanged difference comes first. Only a control with `warm_process` runs without it,
     * since processes are new or warm for a whole trial. */
    struct control *controls[MOST_CONTROLS_IN_A_TRIAL];
    size_t count;
};

/* What one replicate of one round would take, in seconds. */
double control_trial_cost(const struct control_trial *plan);
/* Gives each control its replicates' ratios, or else its refusal. The budget counts only where the
 * number of replicates is auto. */
int control_trial_run(const struct control_trial *plan, double budget_s, struct error *err);

#endif
