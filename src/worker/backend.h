/* The steps that a back end implements. Only the measuring loop decides their order. */
#ifndef CX_WORKER_BACKEND_H
#define CX_WORKER_BACKEND_H

#include "model/visit.h"
#include "worker/fill.h"
#include "worker/problem.h"

struct backend_ops {
    /* `open` fills in the worker's info, including the keys that this back end supports. If it set
     * the state, `close` is called later, even if `open` failed. */
    int (*open)(struct backend **, const struct process *, int64_t first_cpu, struct worker_info *,
                struct error *);
    void (*close)(struct backend *);

    /* The names of the algorithms that could run the pass, the library's favourite first. */
    int (*algorithms)(struct backend *, const struct settings *, const struct pass *,
                      struct names *, struct error *);

    /* Sets each tensor's bytes and the implementation. The problem outlives the plan, and `unplan`
     * follows whether or not this succeeds. */
    int (*plan)(struct backend *, struct problem *, struct error *);
    /* Creates the same plan again, bypassing any cache, and keeps the buffers bound. */
    int (*replan)(struct backend *, struct error *);
    void (*unplan)(struct backend *);

    double (*free_bytes)(struct backend *);
    size_t (*cache_bytes)(struct backend *);
    int (*allocate)(struct backend *, size_t bytes, void **buffer, struct error *);
    /* Waits for any queued work that uses the buffer. */
    void (*release)(struct backend *, void *buffer);

    /* Contents are given and returned in logical order, whatever the layout. */
    int (*fill)(struct backend *, size_t tensor, void *buffer, const struct fill *, struct error *);
    int (*read)(struct backend *, size_t tensor, void *buffer, float *values, struct error *);
    /* Sets the buffer that each tensor uses from now on. Very cheap if none has changed. */
    int (*bind)(struct backend *, void *const *buffers, struct error *);

    int (*flush)(struct backend *, enum flush, struct error *);
    /* One operation: every layer of the chain. */
    int (*enqueue)(struct backend *, struct error *);
    int (*drain)(struct backend *, struct error *);

    /* Whether the buffers are ordinary memory of this process. The peak memory is then what is
     * resident, and else the size of the buffers. */
    bool buffers_are_resident;

    /* The members below may be NULL. */
    /* For joint visits: makes another state, which shares this one's device but holds its own plan.
     * That state is never asked to flush. */
    struct backend *(*open_clone)(struct backend *);
    void (*close_clone)(struct backend *);
    /* Like `read`, but only for the elements at `indexes`. */
    int (*gather)(struct backend *, size_t tensor, void *buffer, const uint64_t *indexes,
                  size_t count, float *values, struct error *);
    const struct device_clock_ops *clock;
    const struct tracer *tracer; /* a back end with a clock needs one too */
    /* Called after a failed visit. True means that a plan chosen by the library's heuristic was at
     * fault and the next `plan` will skip it, so the visit is worth trying again. */
    bool (*abandon_plan)(struct backend *);
    void (*observe)(struct backend *, struct visit *); /* clocks, temperature, throttling */
    int (*convert)(struct backend *, struct error *);  /* only the conversions of one operation */
};

/* A worker's whole main function: answers requests until the supervisor hangs up. */
int worker_serve(const struct backend_ops *ops);

#endif
