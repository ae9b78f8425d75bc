#include "model/layer.h"

#include <inttypes.h>

const struct field layer_fields[] = {
    FIELD(layer, input, DIMS),
    FIELD(layer, filters, INT),
    FIELD(layer, groups, INT),
    FIELD(layer, kernel, DIMS),
    FIELD(layer, stride, DIMS),
    FIELD(layer, dilation, DIMS),
    FIELD(layer, padding, DIMS),
    FIELD(layer, padding_end, DIMS),
    FIELD(layer, bias, BOOL),
    FIELD(layer, algorithm, TEXT),
    {0},
};

static int64_t kernel_extent(const struct layer *layer, int i)
{
    return (layer->kernel.at[i] - 1) * layer->dilation.at[i] + 1;
}

static int64_t padded_size(const struct layer *layer, int i)
{
    return layer->input.at[2 + i] + layer->padding.at[i] + layer->padding_end.at[i];
}

/* With every size below 2^31, the arithmetic above cannot overflow. */
static int check_sizes(const char *name, const struct dims *sizes, int count, int64_t least,
                       struct error *err)
{
    if (sizes->count != count)
        return error_set(err, CX_EUNSUPPORTED, "%s %s has %d dimensions, but the input is %dD",
                         name, dims_text(sizes), sizes->count, count);
    for (int i = 0; i < count; i++)
        if (sizes->at[i] < least || sizes->at[i] > LAYER_SIZE_MAX)
            return error_set(err, CX_EUNSUPPORTED, "%s %s is outside %" PRId64 "..%d", name,
                             dims_text(sizes), least, LAYER_SIZE_MAX);
    return CX_OK;
}

int layer_check(const struct layer *layer, struct error *err)
{
    int rank = layer->input.count - 2;

    if (rank < 1 || rank > SPATIAL_MAX)
        return error_set(err, CX_EUNSUPPORTED, "the input needs 3, 4 or 5 dimensions");
    TRY(check_sizes("input", &layer->input, rank + 2, 1, err));
    TRY(check_sizes("filters", &(struct dims){1, {layer->filters}}, 1, 1, err));
    TRY(check_sizes("groups", &(struct dims){1, {layer->groups}}, 1, 1, err));
    TRY(check_sizes("kernel", &layer->kernel, rank, 1, err));
    TRY(check_sizes("stride", &layer->stride, rank, 1, err));
    TRY(check_sizes("dilation", &layer->dilation, rank, 1, err));
    TRY(check_sizes("padding", &layer->padding, rank, 0, err));
    TRY(check_sizes("padding_end", &layer->padding_end, rank, 0, err));
    if (layer->input.at[1] % layer->groups || layer->filters % layer->groups)
        return error_set(err, CX_EUNSUPPORTED,
                         "groups (%" PRId64 ") must divide channels (%" PRId64
                         ") and filters (%" PRId64 ")",
                         layer->groups, layer->input.at[1], layer->filters);
    for (int i = 0; i < rank; i++)
        if (kernel_extent(layer, i) > padded_size(layer, i))
            return error_set(err, CX_EUNSUPPORTED,
                             "the kernel spans %" PRId64 ", but the padded input only %" PRId64,
                             kernel_extent(layer, i), padded_size(layer, i));
    return CX_OK;
}

struct dims layer_output(const struct layer *layer)
{
    struct dims output = {layer->input.count, {layer->input.at[0], layer->filters}};

    for (int i = 0; i < layer->kernel.count; i++)
        output.at[2 + i] =
            (padded_size(layer, i) - kernel_extent(layer, i)) / layer->stride.at[i] + 1;
    return output;
}

struct dims layer_weights(const struct layer *layer)
{
    struct dims weights = {layer->input.count,
                           {layer->filters, layer->input.at[1] / layer->groups}};

    for (int i = 0; i < layer->kernel.count; i++)
        weights.at[2 + i] = layer->kernel.at[i];
    return weights;
}

struct dims layer_shape(const struct layer *layer, enum role role)
{
    if (role == ROLE_BIAS)
        return (struct dims){1, {layer->filters}};
    return role == ROLE_INPUT     ? layer->input
           : role == ROLE_WEIGHTS ? layer_weights(layer)
                                  : layer_output(layer);
}

double layer_multiply_adds(const struct layer *layer)
{
    struct dims output = layer_output(layer), weights = layer_weights(layer);

    return dims_product(&output) * (dims_product(&weights) / (double)layer->filters);
}
