/* Which part of a profiler trace's time belongs to an operator. */
#ifndef CX_EXPERIMENT_SHAPES_TRACE_TIMES_H
#define CX_EXPERIMENT_SHAPES_TRACE_TIMES_H

#include <jansson.h>
#include <stdbool.h>

struct trace_times {
    struct launch_time *launches; /* by thread, and then by time */
    size_t launch_count;
    double total; /* of all kernels and copies on a GPU; else from the first operator to the last */
    bool on_gpu;
};

/* A member of an event, or "" if it has none. */
const char *event_text(const json_t *event, const char *name);

/* The caller frees `launches`. */
struct trace_times trace_times_of(const json_t *events);
/* An operator's share of the total. On a GPU, its time is that of the kernels that it launched. */
double trace_times_share(const struct trace_times *times, const json_t *event);

#endif
