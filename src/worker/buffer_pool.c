#include "worker/buffer_pool.h"

#include "util/mem.h"

int buffer_pool_take(struct buffer_pool *pool, size_t bytes, void **buffer, struct error *err)
{
    *buffer = NULL;
    if (!bytes)
        return CX_OK;
    for (size_t i = pool->idle_count; i-- > 0;) {
        if (pool->idle[i].bytes == bytes) {
            *buffer = pool->idle[i].buffer;
            pool->idle_count--;
            memmove(&pool->idle[i], &pool->idle[i + 1],
                    (pool->idle_count - i) * sizeof pool->idle[0]);
            return CX_OK;
        }
    }
    return pool->ops->allocate(pool->backend, bytes, buffer, err);
}

void buffer_pool_give(struct buffer_pool *pool, void **buffer, size_t bytes)
{
    if (!*buffer)
        return;
    if (pool->recycle && pool->idle_count < COUNT_OF(pool->idle)) {
        pool->idle[pool->idle_count].buffer = *buffer;
        pool->idle[pool->idle_count++].bytes = bytes;
    } else {
        pool->ops->release(pool->backend, *buffer);
    }
    *buffer = NULL;
}

void buffer_pool_empty(struct buffer_pool *pool)
{
    while (pool->idle_count)
        pool->ops->release(pool->backend, pool->idle[--pool->idle_count].buffer);
}
