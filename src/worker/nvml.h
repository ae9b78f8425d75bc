/* A GPU's clocks, temperature, power and throttling, read through NVML where the driver has it. */
#ifndef CX_WORKER_NVML_H
#define CX_WORKER_NVML_H

#include "model/visit.h"

/* The hint that both GPU workers give when CUDA says that the device is busy or unavailable. */
#define DEVICE_BUSY_HINT                                                                           \
    "the GPU may be in exclusive mode (nvidia-smi -q -d COMPUTE), which admits one process. "      \
    "convexp keeps several alive where points differ in backend, env or pin, or use timer = "      \
    "kernel or profiler beside another: time those in separate runs, and use convexp compare"

struct nvml {
    void *library; /* NULL: nothing can be read */
    void *device;
};

/* NVML numbers devices differently from CUDA, so the device is named by its bus address. Returns a
 * warning for the user if nothing can be read, else NULL. */
const char *nvml_open(struct nvml *nvml, const char *pci_bus_id);
/* Sets the figures that this driver gives. */
void nvml_read(const struct nvml *nvml, struct visit *visit);
void nvml_close(struct nvml *nvml);

#endif
