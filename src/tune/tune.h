/* Finds what makes each point, or each network, faster. */
#ifndef CX_TUNE_TUNE_H
#define CX_TUNE_TUNE_H

#include "study/study.h"

/* The study's run is a surveyed experiment. It is replaced by the trial that confirms the remedies,
 * which is stored in the study's directory with a record of every remedy that was tried. */
int tune_run(struct study *study, struct error *err);

#endif
