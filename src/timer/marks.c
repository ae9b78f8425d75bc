#include "timer/marks.h"

static size_t first_mark(const struct sampler *sampler, size_t index)
{
    return sampler->waits_each ? 0 : 2 * index;
}

int marks_open(const struct sampler *sampler, struct error *err)
{
    return sampler->device->reserve_marks(sampler->backend,
                                          sampler->waits_each ? 2 : 2 * sampler->sample_count, err);
}

int marks_begin(const struct sampler *sampler, size_t index, struct error *err)
{
    return sampler->device->mark(sampler->backend, first_mark(sampler, index), err);
}

int marks_end(const struct sampler *sampler, size_t index, double *seconds, struct error *err)
{
    TRY(sampler->device->mark(sampler->backend, first_mark(sampler, index) + 1, err));
    if (!sampler->waits_each)
        return CX_OK;
    TRY(sampler->drain(sampler->backend, err));
    return sampler->device->elapsed(sampler->backend, 0, 1, seconds, err);
}

int marks_read(const struct sampler *sampler, size_t index, double *seconds, struct error *err)
{
    return sampler->waits_each
               ? CX_OK
               : sampler->device->elapsed(sampler->backend, 2 * index, 2 * index + 1, seconds, err);
}
