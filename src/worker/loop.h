/* The one measuring loop. convexp-method(7) shows the order of its steps. */
#ifndef CX_WORKER_LOOP_H
#define CX_WORKER_LOOP_H

#include "worker/backend.h"

/* Adds the keys that the loop carries out for this back end. */
void loop_add_offers(const struct backend_ops *ops, struct facts *offers);
/* The settings are on offer, and hold no `auto`. The caller frees the visit, also after a failure.
 */
int loop_visit(const struct backend_ops *ops, struct backend *backend,
               const struct settings *settings, const struct visit_request *request,
               struct visit *visit, struct error *err);

#endif
