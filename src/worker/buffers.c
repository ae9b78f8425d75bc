#include "worker/buffers.h"

#include "util/clock.h"
#include "util/mem.h"

/* What cudaMalloc gives, so that a tensor in the ring is aligned as any other is. */
enum { RING_ALIGNMENT = 256 };
/* The first refresh pays for new pages, and one more may be interrupted. */
enum { PAUSE_TIMINGS = 3 };
/* Below this size, asking how much memory is free would take longer than the visit itself. */
enum { ALWAYS_FITS = 8 << 20 };

/* A block for the tensor, or NULL if that has no bytes. */
static int take_block(struct buffers *buffers, size_t tensor, void **buffer, struct error *err)
{
    size_t bytes = buffers->problem->tensors[tensor].bytes;

    *buffer = NULL;
    if (!bytes)
        return CX_OK;
    for (size_t i = buffers->idle_count; i-- > 0;) {
        if (buffers->idle[i].bytes == bytes) {
            *buffer = buffers->idle[i].buffer;
            buffers->idle_count--;
            memmove(&buffers->idle[i], &buffers->idle[i + 1],
                    (buffers->idle_count - i) * sizeof buffers->idle[0]);
            return CX_OK;
        }
    }
    return buffers->ops->allocate(buffers->backend, bytes, buffer, err);
}

/* Releases `*buffer`, if it is not NULL, and sets it to NULL. */
static void give_block(struct buffers *buffers, size_t tensor, void **buffer)
{
    if (!*buffer)
        return;
    if (buffers->problem->settings->allocator == ALLOCATOR_POOL &&
        buffers->idle_count < COUNT_OF(buffers->idle)) {
        buffers->idle[buffers->idle_count].buffer = *buffer;
        buffers->idle[buffers->idle_count++].bytes = buffers->problem->tensors[tensor].bytes;
    } else {
        buffers->ops->release(buffers->backend, *buffer);
    }
    *buffer = NULL;
}

static bool is_refreshed(const struct problem *problem, size_t index)
{
    const struct tensor *tensor = &problem->tensors[index];
    enum refresh_target spared = tensor_is_parameter(tensor) ? TARGET_INPUT : TARGET_WEIGHTS;

    return problem->settings->refresh && tensor->use == USE_OPERAND &&
           problem->settings->refresh_target != spared;
}

static int fill_tensor(struct buffers *buffers, size_t index, void *buffer, uint64_t generation,
                       struct error *err)
{
    struct fill fill = contents_fill(&buffers->contents, index, generation);

    return buffers->ops->fill(buffers->backend, index, buffer, &fill, err);
}

int buffers_check_memory(const struct buffers *buffers, double bytes, struct error *err)
{
    double available = bytes <= ALWAYS_FITS ? bytes : buffers->ops->free_bytes(buffers->backend);

    return problem_check_memory(bytes, available, err);
}

/* The ring holds enough sets to fill the cache twice, or one for each refresh if that is fewer. */
static void size_ring(struct buffers *buffers)
{
    const struct problem *problem = buffers->problem;
    const struct settings *settings = problem->settings;
    size_t set_bytes = 0;

    for (size_t i = 0; i < problem->tensor_count; i++) {
        buffers->ring_offsets[i] = set_bytes;
        if (is_refreshed(problem, i))
            set_bytes += ROUND_UP(problem->tensors[i].bytes, RING_ALIGNMENT);
    }
    buffers->ring_offsets[TENSORS_MAX] = set_bytes;
    if (!set_bytes || settings->refresh_mode != REFRESH_ROTATE)
        return;
    size_t refreshes = (size_t)((settings->iterations - 1) / settings->refresh + 1);
    size_t beyond_cache = 2 * buffers->ops->cache_bytes(buffers->backend) / set_bytes + 2;
    buffers->ring_sets = MIN(refreshes + 1, beyond_cache);
}

double buffers_peak_bytes(const struct buffers *buffers)
{
    static const double spare_sets[] = {
        [REFRESH_ALLOCATE] = 1, [REFRESH_DECOY] = 2, [REFRESH_PAUSE] = 2};
    const struct problem *problem = buffers->problem;
    double sets = buffers->ring_sets ? (double)buffers->ring_sets - 1
                                     : spare_sets[problem->settings->refresh_mode];
    double bytes = sets * (double)buffers->ring_offsets[TENSORS_MAX];

    for (size_t i = 0; i < problem->tensor_count; i++)
        bytes += (double)problem->tensors[i].bytes;
    return bytes;
}

static void turn_ring(struct buffers *buffers, size_t set)
{
    char *base =
        (char *)buffers->ring + set % buffers->ring_sets * buffers->ring_offsets[TENSORS_MAX];

    for (size_t i = 0; i < buffers->problem->tensor_count; i++)
        if (is_refreshed(buffers->problem, i))
            buffers->live[i] = base + buffers->ring_offsets[i];
}

static int fill_refreshed(struct buffers *buffers, void **set, uint64_t generation,
                          struct error *err)
{
    for (size_t i = 0; i < buffers->problem->tensor_count; i++)
        if (is_refreshed(buffers->problem, i))
            TRY(fill_tensor(buffers, i, set[i], generation, err));
    return CX_OK;
}

static int fill_ring(struct buffers *buffers, struct error *err)
{
    TRY(buffers->ops->allocate(buffers->backend,
                               buffers->ring_sets * buffers->ring_offsets[TENSORS_MAX],
                               &buffers->ring, err));
    for (size_t set = buffers->ring_sets; set-- > 0;) {
        turn_ring(buffers, set);
        TRY(fill_refreshed(buffers, buffers->live, set, err));
    }
    return CX_OK;
}

/* New buffers are made and filled while the old are still held, so their addresses differ. */
static int replace(struct buffers *buffers, void **set, uint64_t generation, struct error *err)
{
    const struct problem *problem = buffers->problem;
    void *spare[TENSORS_MAX] = {0};
    int rc = CX_OK;

    for (size_t i = 0; rc == CX_OK && i < problem->tensor_count; i++)
        if (is_refreshed(problem, i))
            rc = take_block(buffers, i, &spare[i], err);
    if (rc == CX_OK)
        rc = fill_refreshed(buffers, spare, generation, err);
    for (size_t i = 0; i < problem->tensor_count; i++) {
        void *old = spare[i] ? set[i] : NULL;

        if (spare[i])
            set[i] = spare[i];
        give_block(buffers, i, &old);
    }
    return rc;
}

static void release_all(struct buffers *buffers, void **set)
{
    for (size_t i = 0; i < buffers->problem->tensor_count; i++)
        give_block(buffers, i, &set[i]);
}

/* `pause` waits as long as a refresh takes. That is measured here, as the shortest of a few. */
static int measure_pause(struct buffers *buffers, struct error *err)
{
    buffers->pause_ns = INT64_MAX;
    for (uint64_t generation = 0; generation < PAUSE_TIMINGS; generation++) {
        TRY(buffers->ops->drain(buffers->backend, err));
        int64_t start = clock_now_ns();
        TRY(replace(buffers, buffers->decoys, generation, err));
        TRY(buffers->ops->drain(buffers->backend, err));
        int64_t duration = clock_now_ns() - start;
        buffers->pause_ns = MIN(buffers->pause_ns, duration);
    }
    release_all(buffers, buffers->decoys);
    return CX_OK;
}

static int prepare_refresh(struct buffers *buffers, struct error *err)
{
    enum refresh_mode mode = buffers->problem->settings->refresh_mode;

    if (!buffers->problem->settings->refresh)
        return CX_OK;
    if (mode == REFRESH_ROTATE)
        return fill_ring(buffers, err);
    if (mode == REFRESH_DECOY || mode == REFRESH_PAUSE)
        TRY(replace(buffers, buffers->decoys, 0, err));
    return mode == REFRESH_PAUSE ? measure_pause(buffers, err) : CX_OK;
}

int buffers_open(struct buffers *buffers, uint64_t seed, struct error *err)
{
    const struct problem *problem = buffers->problem;

    size_ring(buffers);
    TRY(buffers_check_memory(buffers, buffers_peak_bytes(buffers), err));
    TRY(contents_open(&buffers->contents, problem, seed, err));
    TRY(prepare_refresh(buffers, err));
    for (size_t i = 0; i < problem->tensor_count; i++) {
        if (buffers->live[i])
            continue;
        TRY(take_block(buffers, i, &buffers->live[i], err));
        if (problem->tensors[i].use == USE_OPERAND)
            TRY(fill_tensor(buffers, i, buffers->live[i], 0, err));
    }
    TRY(buffers->ops->bind(buffers->backend, buffers->live, err));
    /* Filling the ring left part of it in the cache. */
    return buffers->ring ? buffers->ops->flush(buffers->backend, FLUSH_ALL, err) : CX_OK;
}

void buffers_close(struct buffers *buffers)
{
    for (size_t i = 0; buffers->ring && i < buffers->problem->tensor_count; i++)
        if (is_refreshed(buffers->problem, i))
            buffers->live[i] = NULL;
    if (buffers->ring)
        buffers->ops->release(buffers->backend, buffers->ring);
    release_all(buffers, buffers->live);
    release_all(buffers, buffers->decoys);
    while (buffers->idle_count)
        buffers->ops->release(buffers->backend, buffers->idle[--buffers->idle_count].buffer);
    contents_close(&buffers->contents);
}

int buffers_refresh(struct buffers *buffers, struct error *err)
{
    uint64_t generation = ++buffers->refreshes;

    switch (buffers->problem->settings->refresh_mode) {
    case REFRESH_ALLOCATE:
        TRY(replace(buffers, buffers->live, generation, err));
        break;
    case REFRESH_ROTATE:
        turn_ring(buffers, generation);
        break;
    case REFRESH_FILL:
        return fill_refreshed(buffers, buffers->live, generation, err);
    case REFRESH_REWRITE:
        return fill_refreshed(buffers, buffers->live, 0, err);
    case REFRESH_DECOY:
        return replace(buffers, buffers->decoys, generation, err);
    case REFRESH_PAUSE:
        clock_spin_ns(buffers->pause_ns);
        return CX_OK;
    }
    return buffers->ops->bind(buffers->backend, buffers->live, err);
}

int buffers_restore_caches(struct buffers *buffers, struct error *err)
{
    enum refresh_mode mode = buffers->problem->settings->refresh_mode;

    if (mode == REFRESH_ROTATE)
        return buffers->ops->flush(buffers->backend, FLUSH_DATA, err);
    if (mode == REFRESH_ALLOCATE)
        return fill_refreshed(buffers, buffers->live, buffers->refreshes, err);
    /* The other modes keep their addresses, so that refresh can simply be made again. */
    buffers->refreshes--;
    return buffers_refresh(buffers, err);
}

int buffers_renew_results(struct buffers *buffers, struct error *err)
{
    const struct problem *problem = buffers->problem;

    /* Freed in reverse, so that a recycling pool hands each tensor its own block back. */
    for (size_t i = problem->tensor_count; i-- > 0;)
        if (problem->tensors[i].use == USE_RESULT)
            give_block(buffers, i, &buffers->live[i]);
    for (size_t i = 0; i < problem->tensor_count; i++)
        if (problem->tensors[i].use == USE_RESULT)
            TRY(take_block(buffers, i, &buffers->live[i], err));
    return buffers->ops->bind(buffers->backend, buffers->live, err);
}

static int read_elements(void *context, size_t tensor, const uint64_t *indexes, size_t count,
                         float *values, struct error *err)
{
    struct buffers *buffers = context;
    void *buffer = buffers->live[tensor];

    return indexes
               ? buffers->ops->gather(buffers->backend, tensor, buffer, indexes, count, values, err)
               : buffers->ops->read(buffers->backend, tensor, buffer, values, err);
}

struct tensor_reader buffers_reader(struct buffers *buffers)
{
    return (struct tensor_reader){
        .context = buffers, .read = read_elements, .takes_indexes = buffers->ops->gather};
}
