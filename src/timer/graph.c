/* timer = graph: a sample's operations are recorded once, and each sample replays them. */
#include "timer/marks.h"

/* A graph holds its buffers' addresses, so it is recorded again whenever they move. On an H200 a
 * new graph's first replay read 60% too long, even after an upload, so that one is not timed. */
static int capture(const struct sampler *sampler, struct error *err)
{
    struct error ignored;

    TRY(sampler->device->begin_capture(sampler->backend, err));
    int rc = sampler->operate(sampler->loop, sampler->ops_per_sample, err);
    int ended = sampler->device->end_capture(sampler->backend, rc == CX_OK ? err : &ignored);
    TRY(rc == CX_OK ? ended : rc);
    return sampler->replay(sampler->loop, err);
}

static int take(const struct sampler *sampler, struct sample sample, double *seconds,
                struct error *err)
{
    TRY(marks_begin(sampler, sample.index, err));
    TRY(sampler->replay(sampler->loop, err));
    return marks_end(sampler, sample.index, seconds, err);
}

const struct timer graph_timer = {
    .name = "graph",
    .manual = "Events around the replay of a graph that holds all of a sample's operations. It is "
              "captured again whenever the operands move, and its first replay is not timed.",
    .needs_device_clock = true,
    .queues_ahead = true,
    .open = marks_open,
    .bind = capture,
    .take = take,
    .read = marks_read,
};
