#ifndef CX_ANALYZE_ANALYZE_H
#define CX_ANALYZE_ANALYZE_H

#include "analyze/analysis.h"

/* `analysis` starts zeroed. A run without visits gives unknown figures. */
void analyze_run(const struct run *run, struct analysis *analysis);

/* The largest half-width, on a log scale, of the run's comparisons or, if it has none, of its
 * points' own figures. NaN while any is unknown. It says nothing about the verdicts. */
double analyze_widest(const struct run *run);

#endif
