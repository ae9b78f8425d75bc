/* cuDNN loads its engines and builds its tables when it is first asked for a plan. */
#include <stdlib.h>

#include "standin/standin.h"

typedef cudnnBackendDescriptor_t descriptor;

#define SET(on, name, type, count, values)                                                         \
    cudnnBackendSetAttribute(on, CUDNN_ATTR_##name, CUDNN_TYPE_##type, count, values)

static descriptor made[8];
static size_t made_count;

static descriptor make(cudnnBackendDescriptorType_t type)
{
    cudnnBackendCreateDescriptor(type, &made[made_count]);
    return made[made_count++];
}

static descriptor one_element(int64_t uid)
{
    descriptor tensor = make(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    const int64_t ones[] = {1, 1, 1, 1};

    SET(tensor, TENSOR_DATA_TYPE, DATA_TYPE, 1, &(cudnnDataType_t){CUDNN_DATA_FLOAT});
    SET(tensor, TENSOR_DIMENSIONS, INT64, 4, ones);
    SET(tensor, TENSOR_STRIDES, INT64, 4, ones);
    SET(tensor, TENSOR_UNIQUE_ID, INT64, 1, &uid);
    SET(tensor, TENSOR_BYTE_ALIGNMENT, INT64, 1, &(int64_t){16});
    cudnnBackendFinalize(tensor);
    return tensor;
}

static descriptor plain_window(void)
{
    descriptor window = make(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
    const int64_t zeros[] = {0, 0}, ones[] = {1, 1};

    SET(window, CONVOLUTION_COMP_TYPE, DATA_TYPE, 1, &(cudnnDataType_t){CUDNN_DATA_FLOAT});
    SET(window, CONVOLUTION_CONV_MODE, CONVOLUTION_MODE, 1,
        &(cudnnConvolutionMode_t){CUDNN_CROSS_CORRELATION});
    SET(window, CONVOLUTION_SPATIAL_DIMS, INT64, 1, &(int64_t){2});
    SET(window, CONVOLUTION_PRE_PADDINGS, INT64, 2, zeros);
    SET(window, CONVOLUTION_POST_PADDINGS, INT64, 2, zeros);
    SET(window, CONVOLUTION_FILTER_STRIDES, INT64, 2, ones);
    SET(window, CONVOLUTION_DILATIONS, INT64, 2, ones);
    cudnnBackendFinalize(window);
    return window;
}

void standin_warm_up(void)
{
    descriptor input = one_element(1), weights = one_element(2), output = one_element(3);
    descriptor window = plain_window();
    descriptor node = make(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
    descriptor graph = make(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
    descriptor heuristic = make(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    cudnnHandle_t handle = NULL;

    cudnnCreate(&handle);
    SET(node, OPERATION_CONVOLUTION_FORWARD_X, BACKEND_DESCRIPTOR, 1, &input);
    SET(node, OPERATION_CONVOLUTION_FORWARD_W, BACKEND_DESCRIPTOR, 1, &weights);
    SET(node, OPERATION_CONVOLUTION_FORWARD_Y, BACKEND_DESCRIPTOR, 1, &output);
    SET(node, OPERATION_CONVOLUTION_FORWARD_CONV_DESC, BACKEND_DESCRIPTOR, 1, &window);
    SET(node, OPERATION_CONVOLUTION_FORWARD_ALPHA, FLOAT, 1, &(float){1});
    SET(node, OPERATION_CONVOLUTION_FORWARD_BETA, FLOAT, 1, &(float){0});
    cudnnBackendFinalize(node);
    SET(graph, OPERATIONGRAPH_HANDLE, HANDLE, 1, &handle);
    SET(graph, OPERATIONGRAPH_OPS, BACKEND_DESCRIPTOR, 1, &node);
    cudnnBackendFinalize(graph);
    SET(heuristic, ENGINEHEUR_OPERATION_GRAPH, BACKEND_DESCRIPTOR, 1, &graph);
    SET(heuristic, ENGINEHEUR_MODE, HEUR_MODE, 1, &(cudnnBackendHeurMode_t){CUDNN_HEUR_MODE_A});
    /* This fails if any step before it did. */
    if (cudnnBackendFinalize(heuristic) != CUDNN_STATUS_SUCCESS)
        abort();
    while (made_count)
        cudnnBackendDestroyDescriptor(made[--made_count]);
    cudnnDestroy(handle);
}
