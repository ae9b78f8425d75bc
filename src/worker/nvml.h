/* A GPU's clocks, temperature, power and throttling, read through NVML where the driver has it. */
#ifndef CX_WORKER_NVML_H
#define CX_WORKER_NVML_H

#include "model/visit.h"

struct nvml {
    void *library; /* NULL: nothing can be read */
    void *device;
};

/* NVML numbers devices differently from CUDA, so the bus address names the one. */
void nvml_open(struct nvml *nvml, const char *pci_bus_id);
/* Sets the figures that this driver gives. */
void nvml_read(const struct nvml *nvml, struct visit *visit);
void nvml_close(struct nvml *nvml);

#endif
