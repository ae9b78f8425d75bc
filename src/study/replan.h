/* When a run is resumed, plans again the points that failed in a search or in the pilot. */
#ifndef CX_STUDY_REPLAN_H
#define CX_STUDY_REPLAN_H

#include "store/store.h"
#include "study/study.h"

/* Plans and stores the points that are marked `awaits_plan`. One that succeeds is marked as if it
 * had failed in the first replicate, so that retry_run measures the replicates that it missed. */
int replan_run(const struct study *study, struct store *store, struct error *err);

#endif
