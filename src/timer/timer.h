/* Each timer is one file that defines a `struct timer`. The supervisor reads its properties, and a
 * C worker's measuring loop calls its steps. The PyTorch worker has a class for each instead. */
#ifndef CX_TIMER_TIMER_H
#define CX_TIMER_TIMER_H

#include <stdbool.h>
#include <stdint.h>

#include "timer/trace.h"

/* X(NAME) for each `const struct timer NAME_timer`. */
#define EACH_TIMER(X) X(host) X(event) X(gated) X(graph) X(profiler) X(kernel)

struct backend; /* each back end's own state */

/* What a back end offers to timers that use the device's own clock. */
struct device_clock_ops {
    int (*reserve_marks)(struct backend *, size_t count, struct error *);
    int (*mark)(struct backend *, size_t index, struct error *);
    /* Only after a drain. */
    int (*elapsed)(struct backend *, size_t from, size_t to, double *seconds, struct error *);

    /* Work enqueued behind a closed gate waits until it opens. Opening cannot fail. If the gate
     * timed out before it was opened, the next `elapsed` returns the error. */
    int (*close_gate)(struct backend *, struct error *);
    void (*open_gate)(struct backend *);

    /* Work enqueued during a capture is recorded for `replay`, not run. */
    int (*begin_capture)(struct backend *, struct error *);
    int (*end_capture)(struct backend *, struct error *);
    int (*replay)(struct backend *, struct error *);
};

/* What the measuring loop gives a timer for one visit. */
struct sampler {
    int64_t ops_per_sample;
    size_t sample_count;
    size_t launches; /* in one operation */
    bool waits_each; /* sync = each */
    bool warmed_up;

    /* On a GPU, the host's time inside these two is the sample's `dispatch`. */
    struct loop *loop;
    int (*operate)(struct loop *, int64_t count, struct error *);
    int (*replay)(struct loop *, struct error *);

    struct backend *backend;
    int (*drain)(struct backend *, struct error *);
    const struct device_clock_ops *device;
    const struct tracer *tracer;
    struct trace *trace; /* the loop frees it */
};

struct sample {
    size_t index;
    int64_t start_ns; /* on the host's clock, read just before `take` */
    bool wait;        /* whether to wait for the device before the sample ends */
};

struct timer {
    const char *name;
    const char *manual; /* its paragraph in convexp-method(7) */
    bool reads_host_clock;
    bool needs_device_clock;
    bool needs_torch;
    bool needs_sync_each;
    /* On a GPU, the time that the host takes to launch the work is in the sample. */
    bool includes_launch;
    /* On a GPU, nothing that the host does can lengthen the sample. */
    bool sees_only_the_device;
    /* A sample's work is all queued before its clock starts. So the host may not wait for the
     * device meanwhile, and none of the host's work can be seen. */
    bool queues_ahead;
    /* It reads each sample as it is taken, and keeps nothing between them. So another point's
     * samples may come in between. */
    bool can_take_turns;

    /* Its steps, in order. All but `take` are optional. C workers offer no timer without `take`. */
    int (*open)(const struct sampler *, struct error *);
    /* Called, untimed, before the first sample and whenever the operands have moved. It may run the
     * operation, so afterwards the loop puts the caches back as the refresh left them. */
    int (*bind)(const struct sampler *, struct error *);
    /* Runs the sample's operations. It sets `seconds` to their total time, unless `read` will. */
    int (*take)(const struct sampler *, struct sample, double *seconds, struct error *);
    /* Once the device has run every sample, `finish` is called, and then `read` for each sample. */
    int (*finish)(const struct sampler *, struct error *);
    int (*read)(const struct sampler *, size_t index, double *seconds, struct error *);
};

#define DECLARE_TIMER(name) extern const struct timer name##_timer;
EACH_TIMER(DECLARE_TIMER)
extern const struct timer *const all_timers[]; /* ends with NULL */
extern const char *const timer_names[];        /* `auto` comes first */

/* For `auto` or an unknown name, this returns a timer with no properties and no steps. */
const struct timer *timer_find(const char *name);

#endif
