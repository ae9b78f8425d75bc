/* One GPU: its stream, our kernels, and flushing its L2. No device setting is ever changed. */
#ifndef CX_CUDNN_DEVICE_H
#define CX_CUDNN_DEVICE_H

#include "backend/cudnn/driver.h"
#include "backend/cudnn/elements.h"
#include "model/visit.h"

enum kernel {
    KERNEL_FILL,
    KERNEL_CONVERT,
    KERNEL_GATHER,
    KERNEL_ADD_BIAS,
    KERNEL_SUM_BIAS,
    KERNEL_GATE,
    KERNEL_SPIN,
    KERNEL_COUNT
};

struct device {
    int ordinal;
    int architecture; /* 90 for sm_90 */
    int multiprocessors;
    size_t l2_bytes;
    cudaStream_t stream;
    cudnnHandle_t handle;
    const char *cudnn_version;
    struct driver driver;
    void *module;
    void *kernels[KERNEL_COUNT];
    struct signals *signals;        /* as the host sees them */
    struct signals *mapped_signals; /* as the device does */
    void *sweep;
};

/* `device` starts zeroed, and is closed whatever this returns. `name` is auto, gpu or gpu:N. */
int device_open(struct device *device, const char *name, struct worker_info *info,
                struct error *err);
void device_close(struct device *device);

int device_launch(const struct device *device, enum kernel kernel,
                  struct kernel_arguments arguments, struct error *err);
/* KERNEL_GATE or KERNEL_SPIN. */
int device_launch_wait(const struct device *device, enum kernel kernel, uint64_t duration_ns,
                       struct error *err);
int device_flush(struct device *device, struct error *err);
int device_drain(const struct device *device, struct error *err);
/* Returns once the copy is complete. */
int device_copy(const struct device *device, void *to, const void *from, size_t bytes,
                enum cudaMemcpyKind kind, struct error *err);

#endif
