/* The convolution, which is a cross-correlation as in every framework: the kernel is not flipped.
 */
#include "model/layers/convolution.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "util/mem.h"
#include "util/text.h"

static bool pads_unevenly(const void *record)
{
    const struct layer *layer = record;

    return !dims_equal(&layer->padding, &layer->padding_end);
}

/* clang-format off */
static const struct key keys[] = {
    {.name = "filters", .group = GROUP_LAYER, .type = KEY_COUNT, KEPT_IN(layer, filters),
     .least = 1, .most = LAYER_SIZE_MAX, .flags = KEY_REQUIRED | KEY_IS_SIZE,
     .example = "2 * $channels",
     .summary = "output channels, over all groups; required"},
    {.name = "groups", .group = GROUP_LAYER, .type = KEY_COUNT, KEPT_IN(layer, groups),
     .initial = "1", .least = 1, .most = LAYER_SIZE_MAX, .flags = KEY_IS_SIZE,
     .example = "$channels",
     .summary = "independent groups of channels",
     .manual = "It must divide both channels and filters. As many groups as channels is a depthwise "
               "layer."},
    {.name = "kernel", .group = GROUP_LAYER, .type = KEY_SIZES, KEPT_IN(layer, kernel),
     .least = 1, .most = LAYER_SIZE_MAX, .flags = KEY_REQUIRED | KEY_IS_SIZE, .example = "1x3",
     .summary = "the filter's size; required"},
    {.name = "stride", .group = GROUP_LAYER, .type = KEY_SIZES, KEPT_IN(layer, stride),
     .initial = "1", .least = 1, .most = LAYER_SIZE_MAX, .example = "2",
     .summary = "the step between outputs"},
    {.name = "dilation", .group = GROUP_LAYER, .type = KEY_SIZES, KEPT_IN(layer, dilation),
     .initial = "1", .least = 1, .most = LAYER_SIZE_MAX, .example = "(1, 2)",
     .summary = "the step between a filter's taps; 1 is dense"},
    {.name = "padding", .group = GROUP_LAYER, .type = KEY_SIZES, KEPT_IN(layer, padding),
     .initial = "0", .words = WORDS("same", "valid"), .least = 0, .most = LAYER_SIZE_MAX,
     .example = "same",
     .summary = "zeros added on each side",
     .manual = "valid is 0. same makes the output the input's size divided by the stride, rounded "
               "up; where that takes an odd number of zeros, as with an even kernel, the far side "
               "gets the extra one."},
    {.name = "padding_end", .group = GROUP_LAYER, .type = KEY_SIZES, KEPT_IN(layer, padding_end),
     .least = 0, .most = LAYER_SIZE_MAX, .matters = pads_unevenly, .example = "0x1",
     .summary = "zeros on the far side, where they differ from padding"},
    {.name = "bias", .group = GROUP_LAYER, .type = KEY_SWITCH, KEPT_IN(layer, bias),
     .initial = "no", .flags = KEY_BESIDE_SHAPES, .example = "yes",
     .summary = "add a bias to each output channel",
     .manual = "backward_weights then computes its gradient too. It has no part in backward_data."},
    {0},
};
/* clang-format on */

int64_t convolution_extent(const struct layer *layer, int dimension)
{
    return (layer->kernel.at[dimension] - 1) * layer->dilation.at[dimension] + 1;
}

static int64_t padded_size(const struct layer *layer, int dimension)
{
    return layer->input.at[2 + dimension] + layer->padding.at[dimension] +
           layer->padding_end.at[dimension];
}

void convolution_complete_padding(struct layer *layer, const struct facts *words,
                                  int64_t (*same_total)(const struct layer *, int dimension))
{
    bool same = text_equal(facts_get(words, "padding"), "same"),
         end_is_set = layer->padding_end.count;

    layer->padding.count = layer->padding_end.count = layer->kernel.count;
    for (int i = 0; i < layer->kernel.count; i++) {
        int64_t total = same ? MAX(same_total(layer, i), 0) : 2 * layer->padding.at[i];

        layer->padding.at[i] = total / 2;
        if (!end_is_set)
            layer->padding_end.at[i] = total - total / 2;
    }
}

static int64_t same_total(const struct layer *layer, int dimension)
{
    int64_t size = layer->input.at[2 + dimension], stride = layer->stride.at[dimension];

    return (size - 1) / stride * stride + convolution_extent(layer, dimension) - size;
}

static void complete(struct layer *layer, const struct facts *words)
{
    convolution_complete_padding(layer, words, same_total);
}

int convolution_check_groups(const struct layer *layer, const char **faulty_key, struct error *err)
{
    *faulty_key = "groups";
    if (layer->input.at[1] % layer->groups || layer->filters % layer->groups)
        return error_set(err, CX_EUNSUPPORTED,
                         "groups (%" PRId64 ") must divide channels (%" PRId64
                         ") and filters (%" PRId64 ")",
                         layer->groups, layer->input.at[1], layer->filters);
    return CX_OK;
}

static int check(const struct layer *layer, const char **faulty_key, struct error *err)
{
    TRY(convolution_check_groups(layer, faulty_key, err));
    *faulty_key = "kernel";
    for (int i = 0; i < layer->kernel.count; i++)
        if (convolution_extent(layer, i) > padded_size(layer, i))
            return error_set(err, CX_EUNSUPPORTED,
                             "the kernel spans %" PRId64 ", but the padded input only %" PRId64,
                             convolution_extent(layer, i), padded_size(layer, i));
    return CX_OK;
}

static void list_tensors(const struct layer *layer, struct dims shapes[ROLE_COUNT])
{
    shapes[ROLE_INPUT] = layer->input;
    shapes[ROLE_WEIGHTS] = (struct dims){
        .count = layer->input.count, .at = {layer->filters, layer->input.at[1] / layer->groups}};
    shapes[ROLE_BIAS] = (struct dims){.count = layer->bias, .at = {layer->filters}};
    shapes[ROLE_OUTPUT] =
        (struct dims){.count = layer->input.count, .at = {layer->input.at[0], layer->filters}};
    for (int i = 0; i < layer->kernel.count; i++) {
        shapes[ROLE_WEIGHTS].at[2 + i] = layer->kernel.at[i];
        shapes[ROLE_OUTPUT].at[2 + i] =
            (padded_size(layer, i) - convolution_extent(layer, i)) / layer->stride.at[i] + 1;
    }
}

static double multiply_adds(const struct layer *layer)
{
    struct dims output = layer_shape(layer, ROLE_OUTPUT),
                weights = layer_shape(layer, ROLE_WEIGHTS);

    return dims_product(&output) * (dims_product(&weights) / (double)layer->filters);
}

/* The input becomes one channel of size 3 in each dimension. A padded kernel of 3 keeps that shape,
 * so the layers of a chain still fit together. */
static void make_tiny(struct layer *layer)
{
    layer->input.at[1] = layer->filters = layer->groups = 1;
    for (int i = 0; i < layer->kernel.count; i++) {
        layer->input.at[2 + i] = layer->kernel.at[i] = 3;
        layer->stride.at[i] = layer->dilation.at[i] = layer->padding.at[i] =
            layer->padding_end.at[i] = 1;
    }
}

static const char *label(const struct layer *layer)
{
    struct buffer name = {0};

    buffer_printf(&name, "f%" PRId64 " k%s", layer->filters, dims_text(&layer->kernel));
    if (dims_product(&layer->stride) > 1)
        buffer_printf(&name, " s%s", dims_text(&layer->stride));
    if (dims_product(&layer->dilation) > 1)
        buffer_printf(&name, " d%s", dims_text(&layer->dilation));
    if (layer->groups > 1)
        buffer_printf(&name, " g%" PRId64, layer->groups);
    return buffer_finish(&name);
}

/* The rest of this file computes the reference result. It treats every layer as 3D, with leading
 * sizes of 1. */
struct geometry {
    int64_t batch, channels, filters, group_channels, group_filters;
    int64_t input[3], kernel[3], output[3], stride[3], dilation[3], padding[3];
    int64_t input_volume, kernel_volume, output_volume;
};

static struct geometry geometry_of(const struct layer *layer, const struct dims *output)
{
    struct geometry g = {
        .batch = layer->input.at[0],
        .channels = layer->input.at[1],
        .filters = layer->filters,
        .group_channels = layer->input.at[1] / layer->groups,
        .group_filters = layer->filters / layer->groups,
        .input_volume = 1,
        .kernel_volume = 1,
        .output_volume = 1,
    };

    for (int to = 0, from = layer->kernel.count - 3; to < 3; to++, from++) {
        g.input_volume *= g.input[to] = from < 0 ? 1 : layer->input.at[2 + from];
        g.kernel_volume *= g.kernel[to] = from < 0 ? 1 : layer->kernel.at[from];
        g.output_volume *= g.output[to] = from < 0 ? 1 : output->at[2 + from];
        g.stride[to] = from < 0 ? 1 : layer->stride.at[from];
        g.dilation[to] = from < 0 ? 1 : layer->dilation.at[from];
        g.padding[to] = from < 0 ? 0 : layer->padding.at[from];
    }
    return g;
}

/* The input position that a kernel tap reads for an output position; -1 in the padding. */
static int64_t input_position(const struct geometry *g, int64_t output, int64_t tap)
{
    int64_t position = 0, pitch = 1;

    for (int i = 2; i >= 0; i--) {
        int64_t at = output % g->output[i] * g->stride[i] + tap % g->kernel[i] * g->dilation[i] -
                     g->padding[i];

        if (at < 0 || at >= g->input[i])
            return -1;
        position += at * pitch;
        pitch *= g->input[i];
        output /= g->output[i];
        tap /= g->kernel[i];
    }
    return position;
}

/* The output position for which a kernel tap reads an input position; -1 if there is none. */
static int64_t output_position(const struct geometry *g, int64_t input, int64_t tap)
{
    int64_t position = 0, pitch = 1;

    for (int i = 2; i >= 0; i--) {
        int64_t at = input % g->input[i] + g->padding[i] - tap % g->kernel[i] * g->dilation[i];

        if (at < 0 || at % g->stride[i] || at / g->stride[i] >= g->output[i])
            return -1;
        position += at / g->stride[i] * pitch;
        pitch *= g->output[i];
        input /= g->input[i];
        tap /= g->kernel[i];
    }
    return position;
}

void reference_add_term(struct reference_sum *sum, double a, double b)
{
    double term = a * b;

    sum->value += term;
    sum->terms++;
    sum->squares += term * term;
    if (fabs(a) < FLT_MIN || fabs(b) < FLT_MIN)
        sum->flushable += fabs(term);
}

static void sum_output(const struct geometry *g, const struct operand *tensors, int64_t index,
                       struct reference_sum *sum)
{
    int64_t filter = index / g->output_volume % g->filters;
    int64_t image = index / g->output_volume / g->filters;
    int64_t first_channel = image * g->channels + filter / g->group_filters * g->group_channels;

    for (int64_t tap = 0; tap < g->kernel_volume; tap++) {
        int64_t at = input_position(g, index % g->output_volume, tap);

        for (int64_t c = 0; at >= 0 && c < g->group_channels; c++)
            reference_add_term(
                sum, operand_at(tensors[ROLE_INPUT], (first_channel + c) * g->input_volume + at),
                operand_at(tensors[ROLE_WEIGHTS],
                           (filter * g->group_channels + c) * g->kernel_volume + tap));
    }
    if (operand_exists(tensors[ROLE_BIAS]))
        reference_add_term(sum, operand_at(tensors[ROLE_BIAS], filter), 1);
}

static void sum_input_gradient(const struct geometry *g, const struct operand *tensors,
                               int64_t index, struct reference_sum *sum)
{
    int64_t channel = index / g->input_volume % g->channels;
    int64_t image = index / g->input_volume / g->channels;
    int64_t first = channel / g->group_channels * g->group_filters, c = channel % g->group_channels;

    for (int64_t tap = 0; tap < g->kernel_volume; tap++) {
        int64_t at = output_position(g, index % g->input_volume, tap);

        for (int64_t filter = first; at >= 0 && filter < first + g->group_filters; filter++)
            reference_add_term(
                sum,
                operand_at(tensors[ROLE_OUTPUT],
                           (image * g->filters + filter) * g->output_volume + at),
                operand_at(tensors[ROLE_WEIGHTS],
                           (filter * g->group_channels + c) * g->kernel_volume + tap));
    }
}

static void sum_weight_gradient(const struct geometry *g, const struct operand *tensors,
                                int64_t index, struct reference_sum *sum)
{
    int64_t filter = index / g->kernel_volume / g->group_channels;
    int64_t channel = filter / g->group_filters * g->group_channels +
                      index / g->kernel_volume % g->group_channels;

    for (int64_t position = 0; position < g->output_volume; position++) {
        int64_t at = input_position(g, position, index % g->kernel_volume);

        for (int64_t image = 0; at >= 0 && image < g->batch; image++)
            reference_add_term(
                sum,
                operand_at(tensors[ROLE_INPUT],
                           (image * g->channels + channel) * g->input_volume + at),
                operand_at(tensors[ROLE_OUTPUT],
                           (image * g->filters + filter) * g->output_volume + position));
    }
}

struct reference_sum reference_bias_gradient(const struct dims *output, struct operand gradient,
                                             size_t filter)
{
    struct dims strides = dims_strides(output, false);
    struct reference_sum sum = {0};

    for (int64_t image = 0; image < output->at[0]; image++)
        for (int64_t at = 0; at < strides.at[1]; at++)
            reference_add_term(
                &sum,
                operand_at(gradient, image * strides.at[0] + (int64_t)filter * strides.at[1] + at),
                1);
    return sum;
}

static struct reference_sum reference(const struct layer *layer,
                                      const struct operand tensors[ROLE_COUNT], enum role role,
                                      size_t index)
{
    struct dims output = layer_shape(layer, ROLE_OUTPUT);
    struct geometry geometry = geometry_of(layer, &output);
    struct reference_sum sum = {0};

    if (role == ROLE_OUTPUT)
        sum_output(&geometry, tensors, (int64_t)index, &sum);
    else if (role == ROLE_INPUT)
        sum_input_gradient(&geometry, tensors, (int64_t)index, &sum);
    else if (role == ROLE_WEIGHTS)
        sum_weight_gradient(&geometry, tensors, (int64_t)index, &sum);
    else
        sum = reference_bias_gradient(&output, tensors[ROLE_OUTPUT], index);
    return sum;
}

const struct layer_kind convolution_kind = {
    .name = "convolution",
    .keys = keys,
    .check = check,
    .list_tensors = list_tensors,
    .complete = complete,
    .multiply_adds = multiply_adds,
    .reference = reference,
    .make_tiny = make_tiny,
    .label = label,
};
