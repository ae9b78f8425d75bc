/* Compares two runs, between which nothing is paired and the machine has drifted. */
#ifndef CX_ANALYZE_ACROSS_H
#define CX_ANALYZE_ACROSS_H

#include "model/changes.h"

/* `changes` has its two runs, and a drift or else NaN. */
void across_compare(struct changes *changes);

#endif
