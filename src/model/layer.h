/* One convolution's geometry, with PyTorch's meanings: dilation 1 is dense. */
#ifndef CX_MODEL_LAYER_H
#define CX_MODEL_LAYER_H

#include "model/field.h"
#include "util/dims.h"
#include "util/error.h"

enum { LAYERS_MAX = 64, SPATIAL_MAX = 3 };
#define LAYER_SIZE_MAX INT32_MAX

enum role { ROLE_INPUT, ROLE_WEIGHTS, ROLE_BIAS, ROLE_OUTPUT, ROLE_COUNT };

struct layer {
    struct dims input; /* batch, channels, then one to three sizes */
    int64_t filters;
    int64_t groups;
    struct dims kernel; /* this and the next four have one entry for each of those sizes */
    struct dims stride;
    struct dims dilation;
    struct dims padding;
    struct dims padding_end;
    bool bias;
    const char *algorithm; /* the library's name for it; NULL lets its heuristic choose */
};

extern const struct field layer_fields[];

/* CX_EUNSUPPORTED, with the reason, for a shape that no library could compute. The functions
 * below need a layer that passes. */
int layer_check(const struct layer *layer, struct error *err);

struct dims layer_output(const struct layer *layer);
/* filters, channels per group, then the kernel. */
struct dims layer_weights(const struct layer *layer);
struct dims layer_shape(const struct layer *layer, enum role role);
double layer_multiply_adds(const struct layer *layer);

#endif
