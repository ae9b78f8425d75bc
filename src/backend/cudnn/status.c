#include "backend/cudnn/status.h"

#include <string.h>

#include "util/text.h"
#include "worker/nvml.h"

int status_of_cuda(cudaError_t status, const char *call, struct error *err)
{
    if (status == cudaSuccess)
        return CX_OK;
    error_describe(err, (struct where){0}, "%s failed: %s (CUDA error %d)", call,
                   cudaGetErrorString(status), (int)status);
    if (status == cudaErrorDevicesUnavailable)
        error_hint(err, "%s", DEVICE_BUSY_HINT);
    return CX_EFAIL;
}

int status_of_cudnn(cudnnStatus_t status, const char *call, struct error *err)
{
    char detail[400] = "";

    if (status == CUDNN_STATUS_SUCCESS)
        return CX_OK;
    cudnnGetLastErrorString(detail, sizeof detail);
    detail[strcspn(detail, "\n")] = '\0';
    return error_set(
        err,
        CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED ? CX_EUNSUPPORTED : CX_EFAIL,
        "%s failed: %s%s%s", call, cudnnGetErrorString(status), *detail ? ": " : "", detail);
}
