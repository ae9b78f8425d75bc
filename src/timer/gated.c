/* timer = gated: the device's own time, without the host's delays.
 *
 * 1. The host launches a gate: a kernel that holds the stream until it is told to end.
 * 2. It queues a mark, some operations and another mark behind the gate.
 * 3. It opens the gate, so the device finds all that work waiting and runs it back to back.
 *
 * If the launch queue fills while the gate is closed, the host blocks, and only the host can open
 * the gate. So a sample is cut into small batches, whose times are added. */
#include "timer/marks.h"
#include "util/mem.h"

/* A batch is far smaller than a driver's queue, since one cuDNN plan may launch several kernels. An
 * operation is never split between batches, so a single one may exceed BATCH_LAUNCHES. */
enum { BATCH_LAUNCHES = 8, MOST_LAUNCHES = 30 };

static int open_gated(const struct sampler *sampler, struct error *err)
{
    if (sampler->launches > MOST_LAUNCHES)
        return error_set(
            err, CX_EUNSUPPORTED,
            "the chain makes %zu launches, and %d fit behind the gate; use timer = graph",
            sampler->launches, MOST_LAUNCHES);
    return marks_open(sampler, err);
}

static int queue_batch(const struct sampler *sampler, int64_t operations, struct error *err)
{
    TRY(sampler->device->mark(sampler->backend, 0, err));
    TRY(sampler->operate(sampler->loop, operations, err));
    return sampler->device->mark(sampler->backend, 1, err);
}

static int take(const struct sampler *sampler, struct sample sample, double *seconds,
                struct error *err)
{
    int64_t batch = MAX(BATCH_LAUNCHES / (int64_t)sampler->launches, 1);

    (void)sample;
    *seconds = 0;
    for (int64_t left = sampler->ops_per_sample; left > 0; left -= batch) {
        double part;

        TRY(sampler->device->close_gate(sampler->backend, err));
        int rc = queue_batch(sampler, MIN(left, batch), err);
        sampler->device->open_gate(sampler->backend);
        TRY(rc);
        TRY(sampler->drain(sampler->backend, err));
        TRY(sampler->device->elapsed(sampler->backend, 0, 1, &part, err));
        *seconds += part;
    }
    return CX_OK;
}

const struct timer gated_timer = {
    .name = "gated",
    .manual = "Events behind a kernel that holds the stream until the work is queued, so only the "
              "device's own time counts. Operations are gated in batches of up to 8 launches, "
              "whose times are added.",
    .needs_device_clock = true,
    .needs_sync_each = true,
    .sees_only_the_device = true,
    .queues_ahead = true,
    .can_take_turns = true,
    .open = open_gated,
    .take = take,
};
