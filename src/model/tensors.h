/* The tensors that one operation reads and writes, and the passes over its layers that do so.
 * Every back end and the check of results work from this one list. */
#ifndef CX_MODEL_TENSORS_H
#define CX_MODEL_TENSORS_H

#include "model/settings.h"

enum use { USE_OPERAND, USE_RESULT, USE_WORKSPACE };

/* A layer's input is the output of the layer before, so only the first has one of its own. */
struct tensor {
    const char *name; /* "input", "2.weights", "2.weights_gradient" */
    int64_t layer;    /* from 0 */
    enum role role;
    bool gradient; /* it holds the gradient of that role's tensor, not its values */
    enum use use;
    struct dims shape;
    size_t elements;
    size_t bytes; /* without padding, until a back end's plan raises it */
};

extern const struct field tensor_fields[]; /* those that a worker is sent */

enum { NO_TENSOR = -1 };

/* One layer in one direction, which is one call of a library. */
struct pass {
    size_t layer;
    enum direction direction; /* never training, which is three passes */
    int tensors[ROLE_COUNT];  /* the position in the list of each role's tensor, or NO_TENSOR */
};

/* Each layer has at most three tensors and their gradients. Then come the input, its gradient and a
 * workspace. */
enum { TENSORS_MAX = 6 * LAYERS_MAX + 3 };

struct tensor_list {
    struct tensor *tensors; /* in the order in which the passes first use them */
    size_t tensor_count;
    struct pass *passes; /* in the order in which they run */
    size_t pass_count;
};

/* The settings must pass settings_check. The caller frees the list. */
struct tensor_list tensors_list(const struct settings *settings);
void tensor_list_free(struct tensor_list *list);

bool pass_writes(const struct pass *pass, enum role role);
/* Weights or a bias, or their gradient. */
bool tensor_is_parameter(const struct tensor *tensor);

#endif
