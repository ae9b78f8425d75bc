#include "backend/cudnn/graph.h"

#include "model/layers/transposed.h"

/* The id of the tensor between a convolution and a fused bias. It must differ from every role's. */
enum { UNBIASED_UID = 100 };

static const cudnnDataType_t data_types[] = {[DTYPE_F32] = CUDNN_DATA_FLOAT,
                                             [DTYPE_F16] = CUDNN_DATA_HALF,
                                             [DTYPE_BF16] = CUDNN_DATA_BFLOAT16};
/* Sums are always in f32. cuDNN would silently sum in f16 if asked, and cannot sum in bf16. */
static const cudnnDataType_t compute_type = CUDNN_DATA_FLOAT;

#define NODE(kind, descriptor_name, x, w, y)                                                       \
    {                                                                                              \
        CUDNN_BACKEND_OPERATION_CONVOLUTION_##descriptor_name##_DESCRIPTOR,                        \
            CUDNN_ATTR_OPERATION_CONVOLUTION_##kind##_##x,                                         \
            CUDNN_ATTR_OPERATION_CONVOLUTION_##kind##_##w,                                         \
            CUDNN_ATTR_OPERATION_CONVOLUTION_##kind##_##y,                                         \
            CUDNN_ATTR_OPERATION_CONVOLUTION_##kind##_CONV_DESC,                                   \
            CUDNN_ATTR_OPERATION_CONVOLUTION_##kind##_ALPHA,                                       \
            CUDNN_ATTR_OPERATION_CONVOLUTION_##kind##_BETA                                         \
    }

/* cuDNN's names for a direction's node in the graph, and for that node's attributes. */
static const struct node {
    cudnnBackendDescriptorType_t type;
    cudnnBackendAttributeName_t input, weights, output, window, alpha, beta;
} nodes[] = {
    [DIRECTION_FORWARD] = NODE(FORWARD, FORWARD, X, W, Y),
    [DIRECTION_BACKWARD_DATA] = NODE(BWD_DATA, BACKWARD_DATA, DX, W, DY),
    [DIRECTION_BACKWARD_WEIGHTS] = NODE(BWD_FILTER, BACKWARD_FILTER, X, DW, DY),
};

bool graph_channels_last(const struct settings *settings)
{
    return settings->layout == LAYOUT_NHWC ||
           (settings->layout == LAYOUT_ANY && (settings->dtype != DTYPE_F32 || settings->tf32));
}

static void insert(struct dims *dims, int at, int64_t value)
{
    for (int i = dims->count++; i > at; i--)
        dims->at[i] = dims->at[i - 1];
    dims->at[at] = value;
}

/* cuDNN's engines want two or three spatial dimensions, so a 1D layer gets a height of 1. */
static struct layer at_least_2d(struct layer layer)
{
    if (layer.kernel.count == 1) {
        insert(&layer.input, 2, 1);
        insert(&layer.kernel, 0, 1);
        insert(&layer.stride, 0, 1);
        insert(&layer.dilation, 0, 1);
        insert(&layer.padding, 0, 0);
        insert(&layer.padding_end, 0, 0);
    }
    return layer;
}

static int add_tensor(struct descriptors *owner, const struct settings *settings, struct dims shape,
                      int64_t uid, descriptor *tensor, struct error *err)
{
    struct dims strides = dims_strides(&shape, graph_channels_last(settings));
    const bool is_virtual = uid == UNBIASED_UID;
    const int64_t alignment = TENSOR_ALIGNMENT;

    return descriptors_add(
        owner, CUDNN_BACKEND_TENSOR_DESCRIPTOR,
        ATTRIBUTES(ATTRIBUTE(TENSOR_DATA_TYPE, DATA_TYPE, 1,
                             is_virtual ? &compute_type : &data_types[settings->dtype]),
                   ATTRIBUTE(TENSOR_DIMENSIONS, INT64, shape.count, shape.at),
                   ATTRIBUTE(TENSOR_STRIDES, INT64, shape.count, strides.at),
                   ATTRIBUTE(TENSOR_UNIQUE_ID, INT64, 1, &uid),
                   ATTRIBUTE(TENSOR_BYTE_ALIGNMENT, INT64, 1, &alignment),
                   ATTRIBUTE(TENSOR_IS_VIRTUAL, BOOLEAN, 1, &is_virtual)),
        tensor, err);
}

static int add_window(struct descriptors *owner, const struct layer *layer, descriptor *window,
                      struct error *err)
{
    const cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
    const int64_t rank = layer->kernel.count;

    return descriptors_add(
        owner, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR,
        ATTRIBUTES(ATTRIBUTE(CONVOLUTION_COMP_TYPE, DATA_TYPE, 1, &compute_type),
                   ATTRIBUTE(CONVOLUTION_CONV_MODE, CONVOLUTION_MODE, 1, &mode),
                   ATTRIBUTE(CONVOLUTION_SPATIAL_DIMS, INT64, 1, &rank),
                   ATTRIBUTE(CONVOLUTION_PRE_PADDINGS, INT64, rank, layer->padding.at),
                   ATTRIBUTE(CONVOLUTION_POST_PADDINGS, INT64, rank, layer->padding_end.at),
                   ATTRIBUTE(CONVOLUTION_FILTER_STRIDES, INT64, rank, layer->stride.at),
                   ATTRIBUTE(CONVOLUTION_DILATIONS, INT64, rank, layer->dilation.at)),
        window, err);
}

static int add_bias(struct descriptors *owner, const struct settings *settings,
                    const struct layer *layer, descriptor unbiased, descriptor *node,
                    struct error *err)
{
    const cudnnPointwiseMode_t mode = CUDNN_POINTWISE_ADD;
    descriptor bias, output, addition;

    TRY(add_tensor(owner, settings,
                   (struct dims){.count = layer->input.count, .at = {1, layer->filters, 1, 1, 1}},
                   graph_uid(ROLE_BIAS), &bias, err));
    TRY(add_tensor(owner, settings, layer_shape(layer, ROLE_OUTPUT), graph_uid(ROLE_OUTPUT),
                   &output, err));
    TRY(descriptors_add(owner, CUDNN_BACKEND_POINTWISE_DESCRIPTOR,
                        ATTRIBUTES(ATTRIBUTE(POINTWISE_MODE, POINTWISE_MODE, 1, &mode),
                                   ATTRIBUTE(POINTWISE_MATH_PREC, DATA_TYPE, 1, &compute_type)),
                        &addition, err));
    return descriptors_add(
        owner, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR,
        ATTRIBUTES(ATTRIBUTE(OPERATION_POINTWISE_PW_DESCRIPTOR, BACKEND_DESCRIPTOR, 1, &addition),
                   ATTRIBUTE(OPERATION_POINTWISE_XDESC, BACKEND_DESCRIPTOR, 1, &unbiased),
                   ATTRIBUTE(OPERATION_POINTWISE_BDESC, BACKEND_DESCRIPTOR, 1, &bias),
                   ATTRIBUTE(OPERATION_POINTWISE_YDESC, BACKEND_DESCRIPTOR, 1, &output)),
        node, err);
}

/* What cuDNN is asked to compute: always an ordinary convolution, in some direction. */
struct ordinary {
    struct layer layer;
    enum direction direction;
    enum role input, output; /* which of our tensors take those two places */
};

/* A transposed layer is an ordinary one (its mirror) with input and output exchanged. So its
 * forward pass is the mirror's backward_data, and the other way round. PyTorch does the same. */
static int as_ordinary(const struct layer *layer, enum direction direction,
                       struct ordinary *ordinary, struct error *err)
{
    *ordinary = (struct ordinary){
        .layer = *layer, .direction = direction, .input = ROLE_INPUT, .output = ROLE_OUTPUT};
    if (!layer->transposed)
        return CX_OK;
    *ordinary = (struct ordinary){
        .layer = transposed_mirror(layer),
        .direction = direction == DIRECTION_FORWARD         ? DIRECTION_BACKWARD_DATA
                     : direction == DIRECTION_BACKWARD_DATA ? DIRECTION_FORWARD
                                                            : direction,
        .input = ROLE_OUTPUT,
        .output = ROLE_INPUT,
    };
    for (int i = 0; i < layer->kernel.count; i++) {
        /* cuDNN accepts no negative padding. But a convolution ignores any input left after its
         * last whole stride, so that part of the output padding needs none. */
        ordinary->layer.padding_end.at[i] += layer->output_padding.at[i] % layer->stride.at[i];
        if (ordinary->layer.padding_end.at[i] < 0)
            return error_set(
                err, CX_EUNSUPPORTED,
                "cuDNN needs an output_padding smaller than the stride, or as much padding");
    }
    return CX_OK;
}

int graph_build(struct descriptors *owner, cudnnHandle_t handle, const struct settings *settings,
                const struct pass *pass, bool fused, descriptor *graph, struct error *err)
{
    const float alpha = 1, beta = 0;
    descriptor input, weights, output, window, steps[2];
    struct ordinary ordinary;

    TRY(as_ordinary(&settings->layers[pass->layer], pass->direction, &ordinary, err));
    const struct layer layer = at_least_2d(ordinary.layer);
    const struct node *names = &nodes[ordinary.direction];
    TRY(add_tensor(owner, settings, layer.input, graph_uid(ordinary.input), &input, err));
    TRY(add_tensor(owner, settings, layer_shape(&layer, ROLE_WEIGHTS), graph_uid(ROLE_WEIGHTS),
                   &weights, err));
    TRY(add_tensor(owner, settings, layer_shape(&layer, ROLE_OUTPUT),
                   fused ? UNBIASED_UID : graph_uid(ordinary.output), &output, err));
    TRY(add_window(owner, &layer, &window, err));
    TRY(descriptors_add(owner, names->type,
                        ATTRIBUTES({names->input, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &input},
                                   {names->weights, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &weights},
                                   {names->output, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &output},
                                   {names->window, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &window},
                                   {names->alpha, CUDNN_TYPE_FLOAT, 1, &alpha},
                                   {names->beta, CUDNN_TYPE_FLOAT, 1, &beta}),
                        &steps[0], err));
    if (fused)
        TRY(add_bias(owner, settings, &layer, output, &steps[1], err));
    return descriptors_add(
        owner, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
        ATTRIBUTES(ATTRIBUTE(OPERATIONGRAPH_HANDLE, HANDLE, 1, &handle),
                   ATTRIBUTE(OPERATIONGRAPH_OPS, BACKEND_DESCRIPTOR, fused ? 2 : 1, steps)),
        graph, err);
}
