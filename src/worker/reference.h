/* A plain float64 convolution, one result element at a time. */
#ifndef CX_WORKER_REFERENCE_H
#define CX_WORKER_REFERENCE_H

#include "worker/problem.h"

/* One layer's tensors by role, in logical order; an absent bias is NULL. */
struct reference {
    const struct layer *layer;
    const float *tensors[ROLE_COUNT];
};

struct reference_sum {
    double value;
    double terms;
    double squares;   /* of the terms: rounding errors grow with its root */
    double flushable; /* the size of the terms that flushing subnormals to zero would lose */
};

/* Element `index` of the result that has this role. */
struct reference_sum reference_element(const struct reference *reference, enum role role,
                                       size_t index);

#endif
