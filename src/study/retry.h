/* When a run is resumed, measures the replicates that its failed points have missed. */
#ifndef CX_STUDY_RETRY_H
#define CX_STUDY_RETRY_H

#include "store/store.h"
#include "study/study.h"

struct retry {
    const struct study *study;
    struct store *store;
    /* Called when a point has caught up, before that is stored. The run may have ended only because
     * the point was missing, and must then go on. */
    void (*reconsider_ending)(void *context);
    void *context;
};

/* Tries each failed point once more. One that fails again keeps its status. */
int retry_run(const struct retry *retry, struct error *err);

#endif
