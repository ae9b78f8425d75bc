#include "worker/tensors.h"

#include "util/clock.h"
#include "util/mem.h"

enum { RING_ALIGNMENT = 256, PAUSE_TRIALS = 3, ALWAYS_FITS = 8 << 20 };

static bool is_refreshed(const struct problem *problem, size_t index)
{
    const struct slot *slot = &problem->slots[index];
    enum refresh_target spared = slot->parameter ? TARGET_INPUT : TARGET_WEIGHTS;

    return problem->settings->refresh && slot->use == USE_OPERAND &&
           problem->settings->refresh_target != spared;
}

static int fill_slot(struct tensors *tensors, size_t index, void *buffer, uint64_t generation,
                     struct error *err)
{
    struct fill fill = contents_fill(&tensors->contents, index, generation);

    return tensors->ops->fill(tensors->backend, index, buffer, &fill, err);
}

int tensors_check_memory(const struct tensors *tensors, double bytes, struct error *err)
{
    double available = bytes <= ALWAYS_FITS ? bytes : tensors->ops->free_bytes(tensors->backend);

    return problem_check_memory(bytes, available, err);
}

/* The ring holds twice the cache, or one set for each refresh of the visit if that is less. */
static void size_ring(struct tensors *tensors)
{
    const struct problem *problem = tensors->problem;
    const struct settings *settings = problem->settings;
    size_t set_bytes = 0;

    for (size_t i = 0; i < problem->slot_count; i++) {
        tensors->ring_offsets[i] = set_bytes;
        if (is_refreshed(problem, i))
            set_bytes += ROUND_UP(problem->slots[i].bytes, RING_ALIGNMENT);
    }
    tensors->ring_offsets[SLOTS_MAX] = set_bytes;
    if (!set_bytes || settings->refresh_mode != REFRESH_ROTATE)
        return;
    size_t refreshes = (size_t)((settings->iterations - 1) / settings->refresh + 1);
    size_t beyond_cache = 2 * tensors->ops->cache_bytes(tensors->backend) / set_bytes + 2;
    tensors->ring_sets = MIN(refreshes + 1, beyond_cache);
}

static double peak_bytes(const struct tensors *tensors)
{
    static const double spare_sets[] = {
        [REFRESH_ALLOCATE] = 1, [REFRESH_DECOY] = 2, [REFRESH_PAUSE] = 2};
    const struct problem *problem = tensors->problem;
    double sets = tensors->ring_sets ? (double)tensors->ring_sets - 1
                                     : spare_sets[problem->settings->refresh_mode];
    double bytes = sets * (double)tensors->ring_offsets[SLOTS_MAX];

    for (size_t i = 0; i < problem->slot_count; i++)
        bytes += (double)problem->slots[i].bytes;
    return bytes;
}

static void turn_ring(struct tensors *tensors, size_t set)
{
    char *base =
        (char *)tensors->ring + set % tensors->ring_sets * tensors->ring_offsets[SLOTS_MAX];

    for (size_t i = 0; i < tensors->problem->slot_count; i++)
        if (is_refreshed(tensors->problem, i))
            tensors->live[i] = base + tensors->ring_offsets[i];
}

static int fill_refreshed(struct tensors *tensors, void **buffers, uint64_t generation,
                          struct error *err)
{
    for (size_t i = 0; i < tensors->problem->slot_count; i++)
        if (is_refreshed(tensors->problem, i))
            TRY(fill_slot(tensors, i, buffers[i], generation, err));
    return CX_OK;
}

static int fill_ring(struct tensors *tensors, struct error *err)
{
    TRY(tensors->ops->allocate(tensors->backend,
                               tensors->ring_sets * tensors->ring_offsets[SLOTS_MAX],
                               &tensors->ring, err));
    for (size_t set = tensors->ring_sets; set-- > 0;) {
        turn_ring(tensors, set);
        TRY(fill_refreshed(tensors, tensors->live, set, err));
    }
    return CX_OK;
}

/* New buffers are made and filled while the old are still held, so their addresses differ. */
static int replace(struct tensors *tensors, void **buffers, uint64_t generation, struct error *err)
{
    const struct problem *problem = tensors->problem;
    void *spare[SLOTS_MAX] = {0};
    int rc = CX_OK;

    for (size_t i = 0; rc == CX_OK && i < problem->slot_count; i++)
        if (is_refreshed(problem, i))
            rc = buffer_pool_take(&tensors->pool, problem->slots[i].bytes, &spare[i], err);
    if (rc == CX_OK)
        rc = fill_refreshed(tensors, spare, generation, err);
    for (size_t i = 0; i < problem->slot_count; i++) {
        void *old = spare[i] ? buffers[i] : NULL;

        if (spare[i])
            buffers[i] = spare[i];
        buffer_pool_give(&tensors->pool, &old, problem->slots[i].bytes);
    }
    return rc;
}

static void release_all(struct tensors *tensors, void **buffers)
{
    for (size_t i = 0; i < tensors->problem->slot_count; i++)
        buffer_pool_give(&tensors->pool, &buffers[i], tensors->problem->slots[i].bytes);
}

/* The shortest of a few trials: the first pays for what later refreshes do not. */
static int measure_pause(struct tensors *tensors, struct error *err)
{
    tensors->pause_ns = INT64_MAX;
    for (uint64_t trial = 0; trial < PAUSE_TRIALS; trial++) {
        TRY(tensors->ops->drain(tensors->backend, err));
        int64_t start = clock_now_ns();
        TRY(replace(tensors, tensors->decoys, trial, err));
        TRY(tensors->ops->drain(tensors->backend, err));
        int64_t duration = clock_now_ns() - start;
        tensors->pause_ns = MIN(tensors->pause_ns, duration);
    }
    release_all(tensors, tensors->decoys);
    return CX_OK;
}

static int prepare_refresh(struct tensors *tensors, struct error *err)
{
    enum refresh_mode mode = tensors->problem->settings->refresh_mode;

    if (!tensors->problem->settings->refresh)
        return CX_OK;
    if (mode == REFRESH_ROTATE)
        return fill_ring(tensors, err);
    if (mode == REFRESH_DECOY || mode == REFRESH_PAUSE)
        TRY(replace(tensors, tensors->decoys, 0, err));
    return mode == REFRESH_PAUSE ? measure_pause(tensors, err) : CX_OK;
}

int tensors_open(struct tensors *tensors, uint64_t seed, struct error *err)
{
    const struct problem *problem = tensors->problem;
    const struct settings *settings = problem->settings;

    tensors->pool.ops = tensors->ops;
    tensors->pool.backend = tensors->backend;
    tensors->pool.recycle = settings->allocator == ALLOCATOR_POOL;
    size_ring(tensors);
    TRY(tensors_check_memory(tensors, peak_bytes(tensors), err));
    TRY(contents_open(&tensors->contents, problem, seed, err));
    TRY(prepare_refresh(tensors, err));
    for (size_t i = 0; i < problem->slot_count; i++) {
        if (tensors->live[i])
            continue;
        TRY(buffer_pool_take(&tensors->pool, problem->slots[i].bytes, &tensors->live[i], err));
        if (problem->slots[i].use == USE_OPERAND)
            TRY(fill_slot(tensors, i, tensors->live[i], 0, err));
    }
    TRY(tensors->ops->bind(tensors->backend, tensors->live, err));
    /* Filling the ring left part of it in the cache. */
    return tensors->ring ? tensors->ops->flush(tensors->backend, FLUSH_ALL, err) : CX_OK;
}

void tensors_close(struct tensors *tensors)
{
    for (size_t i = 0; tensors->ring && i < tensors->problem->slot_count; i++)
        if (is_refreshed(tensors->problem, i))
            tensors->live[i] = NULL;
    if (tensors->ring)
        tensors->ops->release(tensors->backend, tensors->ring);
    release_all(tensors, tensors->live);
    release_all(tensors, tensors->decoys);
    buffer_pool_empty(&tensors->pool);
    contents_close(&tensors->contents);
}

int tensors_refresh(struct tensors *tensors, struct error *err)
{
    uint64_t generation = ++tensors->refreshes;

    switch (tensors->problem->settings->refresh_mode) {
    case REFRESH_ALLOCATE:
        TRY(replace(tensors, tensors->live, generation, err));
        break;
    case REFRESH_ROTATE:
        turn_ring(tensors, generation);
        break;
    case REFRESH_FILL:
        return fill_refreshed(tensors, tensors->live, generation, err);
    case REFRESH_REWRITE:
        return fill_refreshed(tensors, tensors->live, 0, err);
    case REFRESH_DECOY:
        return replace(tensors, tensors->decoys, generation, err);
    case REFRESH_PAUSE:
        clock_spin_ns(tensors->pause_ns);
        return CX_OK;
    }
    return tensors->ops->bind(tensors->backend, tensors->live, err);
}

int tensors_renew_results(struct tensors *tensors, struct error *err)
{
    const struct problem *problem = tensors->problem;

    /* Freed in reverse, so that a recycling pool hands each slot its own block back. */
    for (size_t i = problem->slot_count; i-- > 0;)
        if (problem->slots[i].use == USE_RESULT)
            buffer_pool_give(&tensors->pool, &tensors->live[i], problem->slots[i].bytes);
    for (size_t i = 0; i < problem->slot_count; i++)
        if (problem->slots[i].use == USE_RESULT)
            TRY(buffer_pool_take(&tensors->pool, problem->slots[i].bytes, &tensors->live[i], err));
    return tensors->ops->bind(tensors->backend, tensors->live, err);
}

int tensors_read(void *context, size_t slot, float *values, struct error *err)
{
    struct tensors *tensors = context;

    return tensors->ops->read(tensors->backend, slot, tensors->live[slot], values, err);
}
