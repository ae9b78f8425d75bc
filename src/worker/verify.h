/* Checks what the library computed against the reference. */
#ifndef CX_WORKER_VERIFY_H
#define CX_WORKER_VERIFY_H

#include "worker/tensors.h"

/* Each layer is checked against its own input, so errors do not build up along a chain.
 * `max_error` is relative to the largest reference value. A wrong result is CX_EFAIL.
 * With a `save_prefix`, the tensors are also written as .npy files. */
int verify_results(struct tensors *tensors, const char *save_prefix, double *max_error,
                   struct error *err);

#endif
