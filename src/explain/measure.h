/* Measures a difference's controls in their order, within a budget. */
#ifndef CX_EXPLAIN_MEASURE_H
#define CX_EXPLAIN_MEASURE_H

#include "explain/control.h"

/* Gives each control that it reaches its result. `left_s` is for `waiting` differences, of which
 * this is the first. The only errors are an interruption and a failure to store. */
int measure_controls(struct controls *controls, double left_s, size_t waiting, struct error *err);

#endif
