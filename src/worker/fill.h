/* Describes a tensor's contents, and writes them on the host. */
#ifndef CX_WORKER_FILL_H
#define CX_WORKER_FILL_H

#include "model/settings.h"
#include "worker/generate.h"

struct fill {
    struct recipe recipe;
    const float *values; /* a file's, in logical order; if set, the recipe is unused */
};

/* Writes `count` elements of `dtype` in logical order. */
void fill_host(const struct fill *fill, enum dtype dtype, void *to, size_t count);
/* Converts elements of `dtype` to floats. */
void fill_widen(const void *from, enum dtype dtype, float *to, size_t count);

#endif
