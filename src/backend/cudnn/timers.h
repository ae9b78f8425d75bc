/* Events, the gate and graph capture, all on the device's one stream. */
#ifndef CX_CUDNN_TIMERS_H
#define CX_CUDNN_TIMERS_H

#include "backend/cudnn/backend.h"

extern const struct device_clock_ops device_clock;

/* A graph holds the addresses of a visit's buffers, so it must not outlive the visit. */
void timers_drop_graph(struct backend *backend);
void timers_close(struct backend *backend);

#endif
