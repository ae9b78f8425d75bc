/* Says what a run's intervals are based on, and how long an inconclusive comparison would need. */
#ifndef CX_REPORT_TEXT_BASIS_H
#define CX_REPORT_TEXT_BASIS_H

#include "analyze/analysis.h"

void basis_describe(const struct run *run, const struct analysis *analysis, bool in_full,
                    struct names *paragraphs);

#endif
