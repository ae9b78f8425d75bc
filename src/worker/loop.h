/* The one measuring loop. convexp-method(7) shows the order of its steps. */
#ifndef CX_WORKER_LOOP_H
#define CX_WORKER_LOOP_H

#include "worker/backend.h"

/* The settings hold no `auto`. The caller frees the visit, also after a failure. */
int loop_visit(const struct backend_ops *ops, struct backend *backend,
               const struct settings *settings, const struct visit_request *request,
               struct visit *visit, struct error *err);

#endif
