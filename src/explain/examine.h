/* Measures a subject's attempts, the likeliest first, within a time allowance. */
#ifndef CX_EXPLAIN_EXAMINE_H
#define CX_EXPLAIN_EXAMINE_H

#include "explain/attempt.h"

struct examination {
    struct attempts attempts;
    struct method method; /* for the controls */
    double allowance_s;
    bool insists;          /* one control runs even beyond the allowance */
    struct estimate again; /* the uncontrolled ratio over all the runs made */
    bool vanished;
};

/* Proposes the attempts for every cause that is worth trying. */
void examine_plan(struct examination *examination);
/* What all of them would take, at the fewest replicates that can show anything. */
double examine_least_time(const struct examination *examination);
/* Returns only an interruption, or a failure to store. */
int examine_run(struct examination *examination, struct error *err);
void examine_free(struct examination *examination);

#endif
