/* What a refresh costs, in words. */
#ifndef CX_REPORT_TEXT_REFRESH_H
#define CX_REPORT_TEXT_REFRESH_H

#include "analyze/analysis.h"

/* The cost and its verdict, and on a GPU the host's part of it. With `in_full` that part is given
 * even if the verdict shows no cost. */
const char *refresh_describe(const struct run *run, const struct refresh_cost *cost, bool in_full);
/* The time of each call after a refresh. NULL where only the next one is known. */
const char *refresh_describe_ages(const struct run *run, const struct refresh_cost *cost);

#endif
