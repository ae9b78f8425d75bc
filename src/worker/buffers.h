/* A visit's buffers: making them, filling them, and every way of refreshing them. */
#ifndef CX_WORKER_BUFFERS_H
#define CX_WORKER_BUFFERS_H

#include "worker/backend.h"
#include "worker/contents.h"
#include "worker/verify.h"

struct buffers {
    const struct backend_ops *ops;
    struct backend *backend;
    const struct problem *problem;
    void *live[TENSORS_MAX];
    /* With allocator = pool, a released block is kept here for the next request of its size, as a
     * framework's caching allocator does. Otherwise it goes straight back to the system. */
    struct {
        void *buffer;
        size_t bytes;
    } idle[2 * TENSORS_MAX]; /* fixed, so that the timed interval allocates nothing of ours */
    size_t idle_count;

    struct contents contents;
    uint64_t refreshes;

    void *decoys[TENSORS_MAX];
    int64_t pause_ns;
    void *ring; /* rotate: `ring_sets` copies of the refreshed tensors, in one allocation */
    size_t ring_sets;
    size_t ring_offsets[TENSORS_MAX + 1];
};

/* The caller sets `ops`, `backend` and `problem`, zeroes the rest, and closes even on failure. */
int buffers_open(struct buffers *buffers, uint64_t seed, struct error *err);
void buffers_close(struct buffers *buffers);

/* The most that is allocated at once, with the workspace and the spare buffers of a refresh. */
double buffers_peak_bytes(const struct buffers *buffers);

int buffers_refresh(struct buffers *buffers, struct error *err);
/* Undoes an untimed operation's effect on the caches. The operands are left as the last refresh
 * left them: just written, or with `rotate`, out of the cache. */
int buffers_restore_caches(struct buffers *buffers, struct error *err);
/* Frees the results' buffers and takes new ones, as a framework does for each call. */
int buffers_renew_results(struct buffers *buffers, struct error *err);
struct tensor_reader buffers_reader(struct buffers *buffers);

/* CX_EUNSUPPORTED if `bytes` are more than the device has free. */
int buffers_check_memory(const struct buffers *buffers, double bytes, struct error *err);

#endif
