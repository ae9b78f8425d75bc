/* A layer has a kind, such as the convolution, and one input. Each kind has a file in layers/.
 * Sizes have PyTorch's meanings, so dilation 1 is dense. */
#ifndef CX_MODEL_LAYER_H
#define CX_MODEL_LAYER_H

#include "model/keys.h"
#include "util/error.h"
#include "util/names.h"

enum { LAYERS_MAX = 64, SPATIAL_MAX = 3 };
/* With every size below 2^31, products of two sizes cannot overflow. */
#define LAYER_SIZE_MAX INT32_MAX

/* X(NAME) for each `const struct layer_kind NAME_kind`. A layer is of the last listed kind
 * whose chooses() returns true, or else of the first. */
#define EACH_LAYER_KIND(X) X(convolution) X(transposed)

/* The keys of every kind of layer. Those that a layer's kind does not take keep their defaults. */
struct layer {
    struct dims input; /* batch, channels, then one to three sizes */
    int64_t filters;
    int64_t groups;
    struct dims kernel; /* this and the other lists have one entry for each of those sizes */
    struct dims stride;
    struct dims dilation;
    struct dims padding;
    struct dims padding_end;
    bool bias;
    bool transposed;
    struct dims output_padding;
    const char *algorithm; /* the library's name for it; NULL lets its heuristic choose */
};

enum role { ROLE_INPUT, ROLE_WEIGHTS, ROLE_BIAS, ROLE_OUTPUT, ROLE_COUNT };
extern const char *const role_names[];

/* A tensor's values in logical order: all of them, or a way to get the few that are wanted. {0}
 * stands for a tensor that the layer lacks. */
struct operand {
    const float *values;
    float (*fetch)(void *context, size_t index);
    void *context;
};

static inline bool operand_exists(struct operand operand)
{
    return operand.values || operand.fetch;
}

static inline float operand_at(struct operand operand, int64_t index)
{
    return operand.fetch ? operand.fetch(operand.context, (size_t)index) : operand.values[index];
}

/* One element of a result, computed in float64. */
struct reference_sum {
    double value;
    double terms;
    double squares;   /* the sum of the terms' squares; rounding errors grow with its root */
    double flushable; /* the size of the terms that flushing subnormals to zero would lose */
};

struct layer_kind {
    const char *name;
    const struct key *keys;           /* its own keys; they end with a NULL name */
    const struct layer_kind *extends; /* a kind whose keys it also takes; may be NULL */
    /* Whether the layer is of this kind. It may look only at switches, choices and names. It is
     * NULL for the first kind, which is the default. */
    bool (*chooses)(const struct layer *);
    /* Checks that the keys fit together; each is already within its own range. After a failure,
     * `*faulty_key` is the key that is most likely at fault. */
    int (*check)(const struct layer *, const char **faulty_key, struct error *);
    /* Sets the shape of each tensor that the layer has, and leaves the others empty. */
    void (*list_tensors)(const struct layer *, struct dims shapes[ROLE_COUNT]);

    /* The rest may be NULL. */
    /* Works out the sizes that a file gave as `words`, such as padding = same, or left unset. */
    void (*complete)(struct layer *, const struct facts *words);
    double (*multiply_adds)(const struct layer *);
    /* Element `index` of the output, or for any other role of that tensor's gradient. `tensors` are
     * what it is computed from: for a gradient, the output's place holds the output's gradient.
     * Which elements it reads must not depend on their values. */
    struct reference_sum (*reference)(const struct layer *,
                                      const struct operand tensors[ROLE_COUNT], enum role,
                                      size_t index);
    /* Shrinks the layer until it does next to no work. Its output then has its input's shape. */
    void (*make_tiny)(struct layer *);
    /* A layer without a name is called by its input's shape, followed by this. */
    const char *(*label)(const struct layer *);
};

#define DECLARE_LAYER_KIND(name) extern const struct layer_kind name##_kind;
EACH_LAYER_KIND(DECLARE_LAYER_KIND)
extern const struct layer_kind *const all_layer_kinds[]; /* ends with NULL */

struct layer layer_default(void);
/* A default is one number. This repeats it for each dimension, once the layer has its input, and
 * gives padding_end the value of padding if it has none. */
void layer_spread_defaults(struct layer *layer);
const struct layer_kind *layer_kind_of(const struct layer *layer);
/* Whether the key belongs to this kind of layer, or to one that it extends. */
bool layer_kind_takes(const struct layer_kind *kind, const struct key *key);

/* CX_EUNSUPPORTED, with the reason, for a layer that no library could compute. `faulty_key` may be
 * NULL. The functions below need a layer that passes. */
int layer_check(const struct layer *layer, const char **faulty_key, struct error *err);

/* Empty for a tensor that the layer lacks. */
struct dims layer_shape(const struct layer *layer, enum role role);
/* NaN if its kind does not count them. */
double layer_multiply_adds(const struct layer *layer);

#endif
