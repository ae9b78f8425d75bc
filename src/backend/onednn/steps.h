/* Runs a program's steps, and traces them. A CPU runs one primitive at a time, so the host's clock
 * around each is enough. */
#ifndef CX_ONEDNN_STEPS_H
#define CX_ONEDNN_STEPS_H

#include "backend/onednn/program.h"

extern const struct tracer steps_tracer;

/* One operation. While the tracer is on, each step is recorded. */
int steps_run(const struct program *program, dnnl_stream_t stream, struct error *err);
void steps_stop_tracing(void);

#endif
