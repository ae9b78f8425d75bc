/* A visit's allocations. With `recycle`, a released block is kept for the next request of its
 * size, as a framework's caching allocator does; without, it goes straight back to the system. */
#ifndef CX_WORKER_POOL_H
#define CX_WORKER_POOL_H

#include "worker/backend.h"

struct pool {
    const struct backend_ops *ops;
    struct backend *backend;
    bool recycle;
    size_t idle_count;
    struct {
        void *buffer;
        size_t bytes;
    } idle[2 * SLOTS_MAX]; /* fixed, so that the timed interval allocates nothing of ours */
};

/* Zero bytes give NULL. */
int pool_take(struct pool *pool, size_t bytes, void **buffer, struct error *err);
/* Sets `*buffer` to NULL, which it may be already. */
void pool_give(struct pool *pool, void **buffer, size_t bytes);
void pool_empty(struct pool *pool);

#endif
