/* The few functions that we take from NVIDIA's driver, and not from the CUDA runtime. One worker
 * must run on every runtime of CUDA 12 and 13. But those before 12.8 cannot load kernels from an
 * image, and the struct that holds a device's name differs between 12 and 13. */
#ifndef CX_CUDNN_DRIVER_H
#define CX_CUDNN_DRIVER_H

#include "backend/cudnn/status.h"

/* As in cuda.h, whose results have the same numbers as the runtime's errors. */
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

/* Call this only after the runtime has found a device. */
int driver_load(struct driver *driver, struct error *err);

#define DRIVER(driver, function, ...) status_of_cuda((driver).function(__VA_ARGS__), #function, err)

#endif
