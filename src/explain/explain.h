/* Names the cause of each difference in a finished run, by control experiments. */
#ifndef CX_EXPLAIN_EXPLAIN_H
#define CX_EXPLAIN_EXPLAIN_H

#include "analyze/analysis.h"
#include "study/study.h"

/* Replaces the explanations of the study's run, in memory and in its directory. `method` says how
 * the controls are measured, and its budget counts from the start of the study. After an
 * interruption the run keeps the explanations that were finished. */
int explain_run(struct study *study, const struct analysis *analysis, struct method method,
                struct error *err);

#endif
