/* How a difference on a GPU divides between the device and the host, in words. */
#ifndef CX_REPORT_TEXT_SPLIT_H
#define CX_REPORT_TEXT_SPLIT_H

#include "analyze/analysis.h"

/* One or two sentences about the difference with that verdict. NULL if nothing is known. */
const char *split_describe(const struct split *split, enum verdict verdict);

#endif
