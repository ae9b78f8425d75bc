/* How far the results of compared cases of the user's code differ, in words. */
#ifndef CX_REPORT_TEXT_RESULTS_H
#define CX_REPORT_TEXT_RESULTS_H

#include "run/run.h"

/* Adds a sentence for each of the first few pairs whose results differ, and one for the rest. */
void results_describe(const struct run *run, struct names *sentences);

#endif
