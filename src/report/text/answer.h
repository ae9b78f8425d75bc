/* The few sentences with which every report begins. */
#ifndef CX_REPORT_TEXT_ANSWER_H
#define CX_REPORT_TEXT_ANSWER_H

#include "analyze/analysis.h"

/* Adds up to `most` sentences each on refresh costs, networks and comparisons. If there are more
 * comparisons, it counts their verdicts and describes only the largest differences. */
void answer_describe(const struct run *run, const struct analysis *analysis, size_t most,
                     struct names *sentences);
/* Only the sentences on failed points and on whether the cases compute the same. `explain` prints
 * these after its own answer. */
void answer_add_cautions(const struct run *run, struct names *sentences);

#endif
