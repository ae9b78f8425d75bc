/* Compares two runs, between which nothing is paired and the machine has drifted. */
#ifndef CX_ANALYZE_BETWEEN_RUNS_H
#define CX_ANALYZE_BETWEEN_RUNS_H

#include "model/changes.h"

/* `changes` has its two runs, and a drift or else NaN. */
void between_runs_compare(struct changes *changes);

#endif
