/* CUDA's and cuDNN's statuses as errors that name the call. */
#ifndef CX_CUDNN_STATUS_H
#define CX_CUDNN_STATUS_H

#include <cuda_runtime_api.h>
#include <cudnn.h>

#include "util/error.h"

int status_of_cuda(cudaError_t status, const char *call, struct error *err);
/* "Not supported" is CX_EUNSUPPORTED. */
int status_of_cudnn(cudnnStatus_t status, const char *call, struct error *err);

#define CUDA(function, ...) status_of_cuda(function(__VA_ARGS__), #function, err)
#define CUDNN(function, ...) status_of_cudnn(function(__VA_ARGS__), #function, err)

#endif
