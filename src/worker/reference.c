#include "worker/reference.h"

#include <float.h>
#include <math.h>

/* Every layer is treated as 3D, with leading sizes of 1. */
struct geometry {
    int64_t batch, channels, filters, group_channels, group_filters;
    int64_t input[3], kernel[3], output[3], stride[3], dilation[3], padding[3];
    int64_t input_volume, kernel_volume, output_volume;
};

static struct geometry geometry_of(const struct layer *layer)
{
    struct dims output = layer_output(layer);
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
        g.output_volume *= g.output[to] = from < 0 ? 1 : output.at[2 + from];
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

static void add_term(struct reference_sum *sum, double a, double b)
{
    double term = a * b;

    sum->value += term;
    sum->terms++;
    sum->squares += term * term;
    if (fabs(a) < FLT_MIN || fabs(b) < FLT_MIN)
        sum->flushable += fabs(term);
}

static void sum_output(const struct geometry *g, const float *const *tensors, int64_t index,
                       struct reference_sum *sum)
{
    int64_t filter = index / g->output_volume % g->filters;
    int64_t image = index / g->output_volume / g->filters;
    int64_t first_channel = image * g->channels + filter / g->group_filters * g->group_channels;

    for (int64_t tap = 0; tap < g->kernel_volume; tap++) {
        int64_t at = input_position(g, index % g->output_volume, tap);

        for (int64_t c = 0; at >= 0 && c < g->group_channels; c++)
            add_term(
                sum, tensors[ROLE_INPUT][(first_channel + c) * g->input_volume + at],
                tensors[ROLE_WEIGHTS][(filter * g->group_channels + c) * g->kernel_volume + tap]);
    }
    if (tensors[ROLE_BIAS])
        add_term(sum, tensors[ROLE_BIAS][filter], 1);
}

static void sum_input_gradient(const struct geometry *g, const float *const *tensors, int64_t index,
                               struct reference_sum *sum)
{
    int64_t channel = index / g->input_volume % g->channels;
    int64_t image = index / g->input_volume / g->channels;
    int64_t first = channel / g->group_channels * g->group_filters, c = channel % g->group_channels;

    for (int64_t tap = 0; tap < g->kernel_volume; tap++) {
        int64_t at = output_position(g, index % g->input_volume, tap);

        for (int64_t filter = first; at >= 0 && filter < first + g->group_filters; filter++)
            add_term(
                sum, tensors[ROLE_OUTPUT][(image * g->filters + filter) * g->output_volume + at],
                tensors[ROLE_WEIGHTS][(filter * g->group_channels + c) * g->kernel_volume + tap]);
    }
}

static void sum_weight_gradient(const struct geometry *g, const float *const *tensors,
                                int64_t index, struct reference_sum *sum)
{
    int64_t filter = index / g->kernel_volume / g->group_channels;
    int64_t channel = filter / g->group_filters * g->group_channels +
                      index / g->kernel_volume % g->group_channels;

    for (int64_t position = 0; position < g->output_volume; position++) {
        int64_t at = input_position(g, position, index % g->kernel_volume);

        for (int64_t image = 0; at >= 0 && image < g->batch; image++)
            add_term(
                sum, tensors[ROLE_INPUT][(image * g->channels + channel) * g->input_volume + at],
                tensors[ROLE_OUTPUT][(image * g->filters + filter) * g->output_volume + position]);
    }
}

static void sum_bias_gradient(const struct geometry *g, const float *const *tensors, int64_t filter,
                              struct reference_sum *sum)
{
    for (int64_t image = 0; image < g->batch; image++)
        for (int64_t at = 0; at < g->output_volume; at++)
            add_term(sum,
                     tensors[ROLE_OUTPUT][(image * g->filters + filter) * g->output_volume + at],
                     1);
}

struct reference_sum reference_element(const struct reference *reference, enum role role,
                                       size_t index)
{
    static void (*const sums[ROLE_COUNT])(const struct geometry *, const float *const *, int64_t,
                                          struct reference_sum *) = {
        sum_input_gradient, sum_weight_gradient, sum_bias_gradient, sum_output};
    struct geometry geometry = geometry_of(reference->layer);
    struct reference_sum sum = {0};

    sums[role](&geometry, reference->tensors, (int64_t)index, &sum);
    return sum;
}
