#include "model/tensors.h"

#include <math.h>

#include "util/mem.h"
#include "util/text.h"

static const char *const use_names[] = {"operand", "result", "workspace", NULL};

const struct field tensor_fields[] = {
    FIELD(tensor, name, TEXT),
    FIELD(tensor, layer, INT),
    CHOICE(tensor, role, role_names),
    FIELD(tensor, gradient, BOOL),
    CHOICE(tensor, use, use_names),
    FIELD(tensor, shape, DIMS),
    {0},
};

/* No memory holds this many, and the size in bytes still fits a size_t. */
static const double MOST_ELEMENTS = 0x1p60;

enum access { UNUSED, READS, READS_GRADIENT, WRITES, WRITES_GRADIENT };

/* clang-format off */
static const enum access accesses[][ROLE_COUNT] = {
    /*                              input            weights          bias             output */
    [DIRECTION_FORWARD] =          {READS,           READS,           READS,           WRITES},
    [DIRECTION_BACKWARD_DATA] =    {WRITES_GRADIENT, READS,           UNUSED,          READS_GRADIENT},
    [DIRECTION_BACKWARD_WEIGHTS] = {READS,           WRITES_GRADIENT, WRITES_GRADIENT, READS_GRADIENT},
};
/* clang-format on */

bool pass_writes(const struct pass *pass, enum role role)
{
    enum access access = accesses[pass->direction][role];

    return pass->tensors[role] != NO_TENSOR && (access == WRITES || access == WRITES_GRADIENT);
}

bool tensor_is_parameter(const struct tensor *tensor)
{
    return tensor->role == ROLE_WEIGHTS || tensor->role == ROLE_BIAS;
}

/* The first layer's tensors and the chain's output have plain names, and the others carry their
 * layer's number. Only training has both a tensor and its gradient, so only there does a gradient
 * get a suffix. */
static const char *name_of(const struct tensor *tensor, const struct settings *settings)
{
    bool at_an_end =
        (size_t)tensor->layer == (tensor->role == ROLE_OUTPUT ? settings->layer_count - 1 : 0);

    return text_format("%s%s%s", at_an_end ? "" : text_format("%d.", (int)tensor->layer + 1),
                       role_names[tensor->role],
                       tensor->gradient && settings->direction == DIRECTION_TRAINING ? "_gradient"
                                                                                     : "");
}

/* A tensor that is read before any pass has written it is an operand, which must be filled. */
static int find_or_add(struct tensor_list *list, const struct settings *settings, size_t layer,
                       enum role role, enum access access)
{
    bool of_previous = role == ROLE_INPUT && layer > 0;
    struct tensor tensor = {
        .layer = (int64_t)layer - of_previous,
        .role = of_previous ? ROLE_OUTPUT : role,
        .gradient = access == READS_GRADIENT || access == WRITES_GRADIENT,
        .use = access == READS || access == READS_GRADIENT ? USE_OPERAND : USE_RESULT,
        .shape = layer_shape(&settings->layers[layer], role),
    };

    if (access == UNUSED || !tensor.shape.count)
        return NO_TENSOR;
    for (size_t i = 0; i < list->tensor_count; i++)
        if (list->tensors[i].layer == tensor.layer && list->tensors[i].role == tensor.role &&
            list->tensors[i].gradient == tensor.gradient)
            return (int)i;
    tensor.name = name_of(&tensor, settings);
    tensor.elements = (size_t)fmin(dims_product(&tensor.shape), MOST_ELEMENTS);
    tensor.bytes = tensor.elements * dtype_bytes(settings->dtype);
    APPEND(list->tensors, list->tensor_count, tensor);
    return (int)list->tensor_count - 1;
}

static void add_pass(struct tensor_list *list, const struct settings *settings, size_t layer,
                     enum direction direction)
{
    struct pass pass = {.layer = layer, .direction = direction};

    for (enum role role = 0; role < ROLE_COUNT; role++)
        pass.tensors[role] = find_or_add(list, settings, layer, role, accesses[direction][role]);
    APPEND(list->passes, list->pass_count, pass);
}

struct tensor_list tensors_list(const struct settings *settings)
{
    struct tensor_list list = {0};

    for (size_t layer = 0; layer < settings->layer_count; layer++)
        if (settings_runs(settings, DIRECTION_FORWARD))
            add_pass(&list, settings, layer, DIRECTION_FORWARD);
    /* A layer's gradients need the one that the layer after it has just made. */
    for (size_t layer = settings->layer_count; layer-- > 0;) {
        if (settings_runs(settings, DIRECTION_BACKWARD_DATA))
            add_pass(&list, settings, layer, DIRECTION_BACKWARD_DATA);
        if (settings_runs(settings, DIRECTION_BACKWARD_WEIGHTS))
            add_pass(&list, settings, layer, DIRECTION_BACKWARD_WEIGHTS);
    }
    return list;
}

void tensor_list_free(struct tensor_list *list)
{
    free(list->tensors);
    free(list->passes);
    *list = (struct tensor_list){0};
}
