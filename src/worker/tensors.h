/* A visit's buffers: making them, filling them, and every way of refreshing them. */
#ifndef CX_WORKER_TENSORS_H
#define CX_WORKER_TENSORS_H

#include "worker/buffer_pool.h"
#include "worker/contents.h"

struct tensors {
    const struct backend_ops *ops;
    struct backend *backend;
    const struct problem *problem;
    struct buffer_pool pool;
    void *live[SLOTS_MAX];

    struct contents contents;
    uint64_t refreshes;

    void *decoys[SLOTS_MAX];
    int64_t pause_ns;
    void *ring; /* rotate: `ring_sets` copies of the refreshed slots, in one allocation */
    size_t ring_sets;
    size_t ring_offsets[SLOTS_MAX + 1];
};

/* `tensors` starts zeroed but for its first three members, and is closed whatever happens. */
int tensors_open(struct tensors *tensors, uint64_t seed, struct error *err);
void tensors_close(struct tensors *tensors);

int tensors_refresh(struct tensors *tensors, struct error *err);
/* Frees the results' buffers and takes new ones, as a framework does for each call. */
int tensors_renew_results(struct tensors *tensors, struct error *err);
/* A verify_reader, with the tensors as its context. */
int tensors_read(void *context, size_t slot, float *values, struct error *err);

/* CX_EUNSUPPORTED if `bytes` are more than the device has free. */
int tensors_check_memory(const struct tensors *tensors, double bytes, struct error *err);

#endif
