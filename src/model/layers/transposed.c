/* The transposed convolution, also called a deconvolution. Each input position adds a copy of the
 * kernel to the output, `stride` positions further on than the last. That is an ordinary
 * convolution run backwards: its output is the input's gradient of a mirror layer, so the two share
 * their keys and their reference. */
#include "model/layers/transposed.h"

#include <inttypes.h>

#include "model/layers/convolution.h"
#include "util/mem.h"
#include "util/text.h"

/* clang-format off */
static const struct key keys[] = {
    {.name = "transposed", .group = GROUP_LAYER, .type = KEY_SWITCH, KEPT_IN(layer, transposed),
     .initial = "no", .flags = KEY_RARE, .example = "yes",
     .summary = "make the layer a transposed convolution, as PyTorch's ConvTranspose2d is",
     .manual = "The output's size is then (size - 1) x stride + dilation x (kernel - 1) + 1 + "
               "output_padding, less the padding of both sides. padding = same makes it the input's "
               "size times the stride. The weights are channels x (filters / groups) x kernel."},
    {.name = "output_padding", .group = GROUP_LAYER, .type = KEY_SIZES, KEPT_IN(layer, output_padding),
     .initial = "0", .least = 0, .most = LAYER_SIZE_MAX, .flags = KEY_RARE, .example = "1",
     .summary = "positions added to the far side of a transposed layer's output",
     .manual = "It must be smaller than the stride or than the dilation. oneDNN also needs it to "
               "be smaller than the stride plus the padding."},
    {0},
};
/* clang-format on */

static bool chooses(const struct layer *layer)
{
    return layer->transposed;
}

static int64_t unpadded_output(const struct layer *layer, int dimension)
{
    return (layer->input.at[2 + dimension] - 1) * layer->stride.at[dimension] +
           convolution_extent(layer, dimension) + layer->output_padding.at[dimension];
}

static int64_t output_size(const struct layer *layer, int dimension)
{
    return unpadded_output(layer, dimension) - layer->padding.at[dimension] -
           layer->padding_end.at[dimension];
}

static int64_t same_total(const struct layer *layer, int dimension)
{
    return unpadded_output(layer, dimension) -
           layer->input.at[2 + dimension] * layer->stride.at[dimension];
}

/* Padding can only shorten the output. Where a kernel narrower than the stride leaves it too short
 * for `same`, the rest is output padding. */
static void complete(struct layer *layer, const struct facts *words)
{
    for (int i = 0; text_equal(facts_get(words, "padding"), "same") && i < layer->kernel.count; i++)
        layer->output_padding.at[i] -= MIN(same_total(layer, i), 0);
    convolution_complete_padding(layer, words, same_total);
}

static int check(const struct layer *layer, const char **faulty_key, struct error *err)
{
    TRY(convolution_check_groups(layer, faulty_key, err));
    for (int i = 0; i < layer->kernel.count; i++) {
        *faulty_key = "output_padding";
        if (layer->output_padding.at[i] >= MAX(layer->stride.at[i], layer->dilation.at[i]))
            return error_set(
                err, CX_EUNSUPPORTED,
                "output_padding (%s) must be smaller than the stride (%s) or the dilation (%s)",
                dims_text(&layer->output_padding), dims_text(&layer->stride),
                dims_text(&layer->dilation));
        *faulty_key = "padding";
        if (output_size(layer, i) < 1)
            return error_set(
                err, CX_EUNSUPPORTED,
                "padding shortens a transposed layer's output, and here leaves none of its %" PRId64
                " positions",
                unpadded_output(layer, i));
        *faulty_key = "stride";
        if (output_size(layer, i) > LAYER_SIZE_MAX)
            return error_set(err, CX_EUNSUPPORTED,
                             "the output's size would be more than the limit of %d",
                             LAYER_SIZE_MAX);
    }
    return CX_OK;
}

struct layer transposed_mirror(const struct layer *layer)
{
    struct layer mirror = *layer;

    mirror.transposed = mirror.bias = false;
    mirror.input.at[1] = layer->filters;
    mirror.filters = layer->input.at[1];
    for (int i = 0; i < layer->kernel.count; i++) {
        mirror.input.at[2 + i] = output_size(layer, i);
        mirror.padding_end.at[i] -= layer->output_padding.at[i];
        mirror.output_padding.at[i] = 0;
    }
    return mirror;
}

static void list_tensors(const struct layer *layer, struct dims shapes[ROLE_COUNT])
{
    struct layer mirror = transposed_mirror(layer);

    shapes[ROLE_INPUT] = layer->input;
    shapes[ROLE_WEIGHTS] = layer_shape(&mirror, ROLE_WEIGHTS);
    shapes[ROLE_BIAS] = (struct dims){.count = layer->bias, .at = {layer->filters}};
    shapes[ROLE_OUTPUT] = mirror.input;
}

static double multiply_adds(const struct layer *layer)
{
    struct layer mirror = transposed_mirror(layer);

    return layer_multiply_adds(&mirror);
}

static struct reference_sum reference(const struct layer *layer,
                                      const struct operand tensors[ROLE_COUNT], enum role role,
                                      size_t index)
{
    const struct layer mirror = transposed_mirror(layer);
    const struct operand mirrored[ROLE_COUNT] = {[ROLE_INPUT] = tensors[ROLE_OUTPUT],
                                                 [ROLE_WEIGHTS] = tensors[ROLE_WEIGHTS],
                                                 [ROLE_OUTPUT] = tensors[ROLE_INPUT]};

    if (role == ROLE_BIAS)
        return reference_bias_gradient(&mirror.input, tensors[ROLE_OUTPUT], index);
    enum role opposite = role == ROLE_INPUT ? ROLE_OUTPUT : role == ROLE_OUTPUT ? ROLE_INPUT : role;
    struct reference_sum sum = convolution_kind.reference(&mirror, mirrored, opposite, index);
    if (role == ROLE_OUTPUT && operand_exists(tensors[ROLE_BIAS])) {
        size_t positions = (size_t)dims_strides(&mirror.input, false).at[1];

        reference_add_term(
            &sum, operand_at(tensors[ROLE_BIAS], (int64_t)(index / positions) % layer->filters), 1);
    }
    return sum;
}

static void make_tiny(struct layer *layer)
{
    convolution_kind.make_tiny(layer);
    layer->output_padding = (struct dims){.count = layer->kernel.count};
}

static const char *label(const struct layer *layer)
{
    bool padded = false;

    for (int i = 0; i < layer->output_padding.count; i++)
        padded |= layer->output_padding.at[i] > 0;
    return text_format("%s transposed%s", convolution_kind.label(layer),
                       padded ? text_format(" +%s", dims_text(&layer->output_padding)) : "");
}

const struct layer_kind transposed_kind = {
    .name = "transposed convolution",
    .keys = keys,
    .extends = &convolution_kind,
    .chooses = chooses,
    .check = check,
    .list_tensors = list_tensors,
    .complete = complete,
    .multiply_adds = multiply_adds,
    .reference = reference,
    .make_tiny = make_tiny,
    .label = label,
};
