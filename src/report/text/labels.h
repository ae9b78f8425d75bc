/* Short names for parts of a run, which the tables, the pages and the plots share. */
#ifndef CX_REPORT_TEXT_LABELS_H
#define CX_REPORT_TEXT_LABELS_H

#include "analyze/analysis.h"

/* The libraries and devices that ran. */
const char *label_platform(const struct run *run);
/* Usually "paired ratio": it is taken round by round, so it need not equal the medians' ratio. */
const char *label_ratio_name(const struct run *run);
const char *label_statistic(enum statistic statistic);
const char *label_confidence(const struct run *run);

#endif
