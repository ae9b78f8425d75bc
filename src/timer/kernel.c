/* timer = kernel: the time during which the sample's kernels ran, from a tracer's records. */
#include "timer/timer.h"

static int start_tracing(const struct sampler *sampler, struct error *err)
{
    return trace_start(sampler->trace, sampler->tracer,
                       (double)sampler->sample_count * (double)sampler->ops_per_sample, err);
}

static int trace_operations(const struct sampler *sampler, int64_t count, struct error *err)
{
    trace_open_window(sampler->trace, count);
    TRY(sampler->operate(sampler->loop, count, err));
    TRY(sampler->drain(sampler->backend, err));
    trace_close_window(sampler->trace);
    return CX_OK;
}

static int take(const struct sampler *sampler, struct sample sample, double *seconds,
                struct error *err)
{
    (void)sample;
    *seconds = 0; /* until its records have arrived */
    return trace_operations(sampler, sampler->ops_per_sample, err);
}

static int finish(const struct sampler *sampler, struct error *err)
{
    if (sampler->tracer->may_lose_records)
        TRY(trace_operations(sampler, 1, err));
    return trace_settle(sampler->trace, sampler->warmed_up, err);
}

static int read_sample(const struct sampler *sampler, size_t index, double *seconds,
                       struct error *err)
{
    (void)err;
    *seconds = trace_seconds(sampler->trace, index);
    return CX_OK;
}

const struct timer kernel_timer = {
    .name = "kernel",
    .manual =
        "The time during which the sample's kernels, copies and memsets ran on the GPU, from "
        "CUPTI's records. It leaves out the gaps between them, and what events cost. It gets a "
        "process of its own, since tracing slows every later launch. A lost or incomplete "
        "record fails the point.",
    .needs_device_clock = true,
    .needs_sync_each = true,
    .sees_only_the_device = true,
    .open = start_tracing,
    .take = take,
    .finish = finish,
    .read = read_sample,
};
