/* Measures a difference's controls in their order, within a budget. */
#ifndef CX_EXPLAIN_MEASURE_H
#define CX_EXPLAIN_MEASURE_H

#include "explain/control.h"

/* What the likely controls would take, with the fewest replicates that can show anything. */
double measure_least_time(struct controls *controls);
/* Gives each control that it reaches its result. With `at_least_one`, the first trial is run even
 * if the budget is too short for it. The only errors are an interruption and a failure to store. */
int measure_controls(struct controls *controls, struct budget budget, bool at_least_one,
                     struct error *err);

#endif
