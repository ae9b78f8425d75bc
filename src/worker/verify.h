/* Checks what the library computed against the reference. */
#ifndef CX_WORKER_VERIFY_H
#define CX_WORKER_VERIFY_H

#include "model/visit.h"
#include "worker/contents.h"

struct tensor_reader {
    void *context;
    /* Gives float32 values: of the elements at `indexes`, or with NULL of all. Elements are counted
     * in logical order. */
    int (*read)(void *context, size_t tensor, const uint64_t *indexes, size_t count, float *values,
                struct error *);
    bool takes_indexes; /* false where reading everything is cheap */
};

/* Each pass is checked against its own operands, so errors do not build up along a chain. It sets
 * the visit's `max_error`, relative to the largest reference value (NaN if no layer has a
 * reference), and its shares of subnormal numbers. A wrong result is CX_EFAIL. With a
 * `save_prefix`, the tensors are also written as .npy files. */
int verify_results(const struct contents *contents, struct tensor_reader reader,
                   const char *save_prefix, struct visit *visit, struct error *err);

#endif
