/* From a document to a run's method, axes and points. */
#ifndef CX_EXPERIMENT_EXPAND_H
#define CX_EXPERIMENT_EXPAND_H

#include "experiment/document.h"
#include "run/run.h"

/* Says whether a point with this `backend` and `device` would run on a GPU. Asked only where the
 * file has an [on ...] section. */
struct placement {
    bool (*on_gpu)(void *context, const char *backend, const char *device);
    void *context;
};

/* `run` starts zeroed. An impossible point is marked `unsupported`, and if all are, the result is
 * CX_EINPUT. `baseline_where` is set for the caller to pass to baseline_apply. */
int expand_document(const struct document *document, const struct placement *placement,
                    struct run *run, struct where *baseline_where, struct error *err);

#endif
