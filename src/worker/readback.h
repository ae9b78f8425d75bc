/* Copies to the host those elements of a tensor that the check of the results reads. */
#ifndef CX_WORKER_READBACK_H
#define CX_WORKER_READBACK_H

#include "model/layer.h"

/* Both give float32, and count elements in logical order. */
struct tensor_reader {
    void *context;
    int (*read)(void *context, size_t tensor, float *values, struct error *);
    /* May be NULL, where reading everything is cheap. */
    int (*gather)(void *context, size_t tensor, const uint64_t *indexes, size_t count,
                  float *values, struct error *);
};

/* The caller sets `elements` and `is_whole`, and zeroes the rest. */
struct readback {
    size_t elements;
    bool is_whole;
    uint64_t *indexes; /* in the order in which they were asked for */
    size_t count, next;
    float *values;
    /* For counting subnormals: all of the tensor's values, or some from random places. */
    const float *spot_values;
    size_t spot_count;
};

/* Before readback_fetch, the operand gives zeros and records which elements are asked for.
 * Afterwards it gives their values, and must be asked for the same elements in the same order. */
struct operand readback_operand(struct readback *readback);
int readback_fetch(struct readback *readback, const struct tensor_reader *reader, size_t tensor,
                   struct error *err);
void readback_free(struct readback *readback);

#endif
