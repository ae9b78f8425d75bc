/* One GPU: its stream, our kernels, and flushing its L2. No device setting is ever changed. */
#ifndef CX_CUDNN_DEVICE_H
#define CX_CUDNN_DEVICE_H

#include "backend/cudnn/elements.h"
#include "backend/cudnn/status.h"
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

/* The few functions that we take from NVIDIA's driver, and not from the CUDA runtime. One worker
 * must run on every runtime of CUDA 12 and 13. But those before 12.8 cannot load kernels from an
 * image, and the struct that holds a device's name differs between 12 and 13.
 * They are as in cuda.h, whose results have the same numbers as the runtime's errors. */
struct driver {
    cudaError_t (*cuDeviceGet)(int *device, int ordinal);
    cudaError_t (*cuDeviceGetName)(char *name, int length, int device);
    cudaError_t (*cuModuleLoadData)(void **module, const void *image);
    cudaError_t (*cuModuleUnload)(void *module);
    cudaError_t (*cuModuleGetFunction)(void **function, void *module, const char *name);
    cudaError_t (*cuLaunchKernel)(void *function, unsigned blocks_x, unsigned blocks_y,
                                  unsigned blocks_z, unsigned threads_x, unsigned threads_y,
                                  unsigned threads_z, unsigned shared_bytes, cudaStream_t stream,
                                  void **arguments, void **extra);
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
