#include "backend/cudnn/device.h"

#include <dlfcn.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

#define DRIVER(driver, function, ...) status_of_cuda((driver).function(__VA_ARGS__), #function, err)

/* Enough blocks to keep every multiprocessor busy; each thread then loops over its share. */
enum { BLOCK_THREADS = 256, BLOCKS_PER_MULTIPROCESSOR = 32 };

/* Our kernels as machine code, and as PTX that any driver for CUDA 12 can compile. */
extern const unsigned long long kernels_image[];
extern const unsigned char kernels_portable[];
/* As major * 10 + minor: the oldest architecture for which CUDA 13 still makes machine code. */
enum { OLDEST_IN_THE_IMAGE = 75 };

static const char *const kernel_names[KERNEL_COUNT] = {
    "cx_fill", "cx_convert", "cx_gather", "cx_add_bias", "cx_sum_bias", "cx_gate", "cx_spin"};

static const char *cuda_version(int number)
{
    return text_format("%d.%d", number / 1000, number % 1000 / 10);
}

/* This comes before any call to cuDNN, which may abort where CUDA would only refuse. */
static int find_device(int ordinal, int *driver, struct error *err)
{
    int count = 0, runtime = 0;

    TRY(CUDA(cudaDriverGetVersion, driver));
    cudaError_t status = cudaGetDeviceCount(&count);
    cudaRuntimeGetVersion(&runtime);
    if (status == cudaErrorStubLibrary || (status == cudaErrorInsufficientDriver && *driver == 0))
        return error_set(err, CX_EFAIL, "no GPU answers: there is no NVIDIA driver");
    if (status == cudaErrorInsufficientDriver)
        return error_set(
            err, CX_EFAIL,
            "the NVIDIA driver is too old: it supports CUDA %s, and the libraries here need %d.0",
            cuda_version(*driver), runtime / 1000);
    if (status == cudaErrorNoDevice)
        return error_set(err, CX_EFAIL, "no GPU answers: the NVIDIA driver finds no device");
    TRY(status_of_cuda(status, "cudaGetDeviceCount", err));
    if (ordinal >= count)
        return error_set(err, CX_EFAIL, "there is no gpu:%d: the driver finds %s", ordinal,
                         units_count(count, "device"));
    return CUDA(cudaSetDevice, ordinal);
}

/* Call this only after the runtime has found a device. */
static int load_driver(struct driver *driver, struct error *err)
{
    const struct {
        void *function;
        const char *name;
    } wanted[] = {{&driver->cuDeviceGet, "cuDeviceGet"},
                  {&driver->cuDeviceGetName, "cuDeviceGetName"},
                  {&driver->cuModuleLoadData, "cuModuleLoadData"},
                  {&driver->cuModuleUnload, "cuModuleUnload"},
                  {&driver->cuModuleGetFunction, "cuModuleGetFunction"},
                  {&driver->cuLaunchKernel, "cuLaunchKernel"}};

    /* The runtime has loaded the driver privately, so make its symbols global. Searching globally,
     * not by handle, lets a preloaded library override them, as it would with normal linking. */
    dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        void *address = dlsym(RTLD_DEFAULT, wanted[i].name);

        if (!address)
            return error_set(err, CX_EFAIL, "the NVIDIA driver has no %s", wanted[i].name);
        memcpy(wanted[i].function, &address, sizeof address);
    }
    return CX_OK;
}

static int describe(struct device *device, int driver, struct worker_info *info, struct error *err)
{
    size_t version = cudnnGetVersion();
    int handle, major, minor, l2_bytes;
    char name[256];

    TRY(DRIVER(device->driver, cuDeviceGet, &handle, device->ordinal));
    TRY(DRIVER(device->driver, cuDeviceGetName, name, sizeof name, handle));
    TRY(CUDA(cudaDeviceGetAttribute, &major, cudaDevAttrComputeCapabilityMajor, device->ordinal));
    TRY(CUDA(cudaDeviceGetAttribute, &minor, cudaDevAttrComputeCapabilityMinor, device->ordinal));
    TRY(CUDA(cudaDeviceGetAttribute, &device->multiprocessors, cudaDevAttrMultiProcessorCount,
             device->ordinal));
    TRY(CUDA(cudaDeviceGetAttribute, &l2_bytes, cudaDevAttrL2CacheSize, device->ordinal));
    device->l2_bytes = (size_t)l2_bytes;
    device->architecture = 10 * major + minor;
    device->cudnn_version =
        text_format("%zu.%zu.%zu", version / 10000, version / 100 % 100, version % 100);
    info->version = text_format("cuDNN %s", device->cudnn_version);
    info->device = text_format("gpu:%d", device->ordinal);
    info->device_name = text_intern(name);
    facts_set(&info->facts, "architecture", text_format("sm_%d", device->architecture));
    facts_set(&info->facts, "multiprocessors", text_format("%d", device->multiprocessors));
    facts_set(&info->facts, "l2", units_bytes((double)device->l2_bytes));
    facts_set(&info->facts, "driver", text_format("CUDA %s", cuda_version(driver)));
    /* This variable silently disables engines, so a cached search result must depend on it. */
    facts_set(&info->facts, "tf32_override", getenv("NVIDIA_TF32_OVERRIDE"));
    return CX_OK;
}

/* A driver cannot load machine code from a later major version of CUDA than its own. */
static int load_kernels(struct device *device, int driver, struct error *err)
{
    bool image_fits =
        driver / 1000 >= CUDART_VERSION / 1000 && device->architecture >= OLDEST_IN_THE_IMAGE;

    TRY(DRIVER(device->driver, cuModuleLoadData, &device->module,
               image_fits ? (const void *)kernels_image : kernels_portable));
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++)
        TRY(DRIVER(device->driver, cuModuleGetFunction, &device->kernels[kernel], device->module,
                   kernel_names[kernel]));
    TRY(CUDA(cudaHostAlloc, (void **)&device->signals, sizeof *device->signals,
             cudaHostAllocMapped));
    *device->signals = (struct signals){.gate_open = 1};
    TRY(CUDA(cudaHostGetDevicePointer, (void **)&device->mapped_signals, device->signals, 0));
    /* Loading a kernel at its first launch may wait for the device, so launch the gate once now. */
    TRY(device_launch_wait(device, KERNEL_GATE, 0, err));
    return device_drain(device, err);
}

int device_open(struct device *device, const char *name, struct worker_info *info,
                struct error *err)
{
    int driver = 0;

    device->ordinal =
        text_starts_with(name, "gpu:") ? (int)strtol(name + strlen("gpu:"), NULL, 10) : 0;
    TRY(find_device(device->ordinal, &driver, err));
    TRY(load_driver(&device->driver, err));
    TRY(describe(device, driver, info, err));
    TRY(CUDA(cudaStreamCreateWithFlags, &device->stream, cudaStreamNonBlocking));
    TRY(load_kernels(device, driver, err));
    if (CUDNN(cudnnCreate, &device->handle) != CX_OK) {
        device->handle = NULL;
        return CX_EFAIL;
    }
    return CUDNN(cudnnSetStream, device->handle, device->stream);
}

void device_close(struct device *device)
{
    if (device->stream)
        cudaStreamSynchronize(device->stream);
    if (device->handle)
        cudnnDestroy(device->handle);
    if (device->sweep)
        cudaFree(device->sweep);
    if (device->signals)
        cudaFreeHost(device->signals);
    if (device->module)
        device->driver.cuModuleUnload(device->module);
    if (device->stream)
        cudaStreamDestroy(device->stream);
}

static int launch(const struct device *device, enum kernel kernel, uint64_t blocks,
                  unsigned threads, void *arguments, struct error *err)
{
    return DRIVER(device->driver, cuLaunchKernel, device->kernels[kernel], (unsigned)blocks, 1, 1,
                  threads, 1, 1, 0, device->stream, &arguments, NULL);
}

int device_launch(const struct device *device, enum kernel kernel,
                  struct kernel_arguments arguments, struct error *err)
{
    uint64_t blocks = (arguments.to.elements + BLOCK_THREADS - 1) / BLOCK_THREADS;

    if (kernel == KERNEL_SUM_BIAS)
        return launch(device, kernel, arguments.to.elements, BIAS_LANES, &arguments, err);
    return launch(device, kernel,
                  MIN(blocks, (uint64_t)device->multiprocessors * BLOCKS_PER_MULTIPROCESSOR),
                  BLOCK_THREADS, &arguments, err);
}

int device_launch_wait(const struct device *device, enum kernel kernel, uint64_t duration_ns,
                       struct error *err)
{
    return launch(
        device, kernel, 1, 1,
        &(struct wait_arguments){.signals = device->mapped_signals, .duration_ns = duration_ns},
        err);
}

int device_flush(struct device *device, struct error *err)
{
    if (!device->sweep)
        TRY(CUDA(cudaMalloc, &device->sweep, 2 * device->l2_bytes));
    return CUDA(cudaMemsetAsync, device->sweep, 0, 2 * device->l2_bytes, device->stream);
}

int device_drain(const struct device *device, struct error *err)
{
    return CUDA(cudaStreamSynchronize, device->stream);
}

int device_copy(const struct device *device, void *to, const void *from, size_t bytes,
                enum cudaMemcpyKind kind, struct error *err)
{
    TRY(CUDA(cudaMemcpyAsync, to, from, bytes, kind, device->stream));
    return device_drain(device, err);
}
