/* The back-end steps on cuDNN. docs/gpu.md says what has been run on a real device. */
#ifndef CX_CUDNN_BACKEND_H
#define CX_CUDNN_BACKEND_H

#include "backend/cudnn/program.h"
#include "worker/backend.h"
#include "worker/nvml.h"

struct backend {
    struct device device;
    struct nvml nvml;
    struct program program;
    /* These three are kept while a failed visit is tried again with other plans. */
    struct names failed_plans;
    size_t known_failures; /* how many of those were known when the current plan was made */
    bool plans_again;

    cudaEvent_t *events;
    size_t event_count;
    cudaGraphExec_t graph;
};

extern const struct backend_ops cudnn_ops;
extern const struct device_clock_ops device_clock;

/* A graph holds the addresses of a visit's buffers, so it must not outlive the visit. */
void timers_drop_graph(struct backend *backend);
void timers_close(struct backend *backend);

#endif
