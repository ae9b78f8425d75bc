/* Measures a difference's controls in their order, within an allowance of time. */
#ifndef CX_EXPLAIN_MEASURE_H
#define CX_EXPLAIN_MEASURE_H

#include "explain/control.h"

struct measurement {
    struct method method; /* for the controls' runs; each takes the next seed */
    double allowance_s;
    bool insists; /* one control runs even beyond the allowance */

    struct estimate again; /* the uncontrolled ratio, over all the runs that were made */
    bool vanished;         /* the difference is not there any more */
};

/* What all the controls would take, at the fewest replicates that can show anything. */
double measure_least_time(const struct controls *controls);
/* Gives each control that it reaches its result. It returns only an interruption, or a failure to
 * store. */
int measure_controls(struct controls *controls, struct measurement *measurement, struct error *err);

#endif
