/* One point's figures. */
#ifndef CX_ANALYZE_SUMMARY_H
#define CX_ANALYZE_SUMMARY_H

#include "analyze/index.h"

struct summary summary_of(const struct index *index, size_t point);

#endif
