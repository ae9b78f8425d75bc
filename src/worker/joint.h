/* A joint visit: several points are alive together and take turns, so that compared samples lie
 * microseconds apart and meet the same state of the machine. */
#ifndef CX_WORKER_JOINT_H
#define CX_WORKER_JOINT_H

#include "worker/backend.h"

struct joint_member {
    struct settings settings;
    struct visit_request request;
    struct visit visit;
};

/* Needs `ops->open_clone`. The caller frees each member's visit, also after a failure. */
int joint_visit(const struct backend_ops *ops, struct backend *backend,
                struct joint_member *members, size_t count, struct turns turns, struct error *err);

#endif
