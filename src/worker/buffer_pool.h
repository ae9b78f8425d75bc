/* A visit's allocations. With `recycle`, a released block is kept for the next request of its
 * size, as a framework's caching allocator does; without, it goes straight back to the system. */
#ifndef CX_WORKER_BUFFER_POOL_H
#define CX_WORKER_BUFFER_POOL_H

#include "worker/backend.h"

struct buffer_pool {
    const struct backend_ops *ops;
    struct backend *backend;
    bool recycle;
    size_t idle_count;
    struct {
        void *buffer;
        size_t bytes;
    } idle[2 * TENSORS_MAX]; /* fixed, so that the timed interval allocates nothing of ours */
};

/* Zero bytes give NULL. */
int buffer_pool_take(struct buffer_pool *pool, size_t bytes, void **buffer, struct error *err);
/* Releases `*buffer`, if it is not NULL, and sets it to NULL. */
void buffer_pool_give(struct buffer_pool *pool, void **buffer, size_t bytes);
void buffer_pool_empty(struct buffer_pool *pool);

#endif
