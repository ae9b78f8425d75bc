/* The back end's state, and those of its steps that are not in main.c. */
#ifndef CX_ONEDNN_BACKEND_H
#define CX_ONEDNN_BACKEND_H

#include "backend/onednn/program.h"
#include "worker/backend.h"

struct backend {
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    struct program program;
    void *const *buffers;
    char *sweep;
    size_t sweep_bytes;
};

extern const struct tracer steps_tracer;

/* One operation. While the tracer is on, each step is recorded. */
int steps_run(struct backend *backend, struct error *err);
/* Runs only the conversions. */
int steps_convert(struct backend *backend, struct error *err);
void steps_stop_tracing(void);

int transfer_fill(struct backend *backend, size_t tensor, void *buffer, const struct fill *fill,
                  struct error *err);
int transfer_read(struct backend *backend, size_t tensor, void *buffer, float *values,
                  struct error *err);

#endif
