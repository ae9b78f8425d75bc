/* What a refresh costs, in words. */
#ifndef CX_REPORT_TEXT_REFRESH_H
#define CX_REPORT_TEXT_REFRESH_H

#include "analyze/analysis.h"

/* The cost and its verdict; and on a GPU, how much of it is the host's. */
/* `in_full` adds the host's and the GPU's parts even where there is no cost to divide. */
const char *refresh_describe(const struct run *run, const struct refresh_cost *cost, bool in_full);
/* The time of each call after a refresh. NULL where only the next one is known. */
const char *refresh_describe_ages(const struct run *run, const struct refresh_cost *cost);

#endif
