/* What the measuring loop adds: samples of a back end that does nothing, against pairs of clock
 * reads, taken alternately. */
#include "stats/describe.h"
#include "util/clock.h"
#include "worker/loop.h"

enum { SAMPLES = 20000, TURNS = 101 };

static int nothing(struct backend *backend, struct error *err)
{
    (void)backend, (void)err;
    return CX_OK;
}

static int plan_nothing(struct backend *backend, struct problem *problem, struct error *err)
{
    for (size_t i = 0; i < problem->tensor_count; i++)
        problem->tensors[i] = (struct tensor){.use = USE_WORKSPACE};
    return nothing(backend, err);
}

static int bind_nothing(struct backend *backend, void *const *buffers, struct error *err)
{
    (void)buffers;
    return nothing(backend, err);
}

static void forget(struct backend *backend)
{
    (void)backend;
}

static double time_clock_pair(void)
{
    int64_t start_ns = clock_now_ns();

    for (int i = 0; i < 2 * SAMPLES; i++)
        clock_now_ns();
    return clock_seconds_since(start_ns) / SAMPLES;
}

int main(void)
{
    const struct backend_ops ops = {.plan = plan_nothing,
                                    .unplan = forget,
                                    .bind = bind_nothing,
                                    .enqueue = nothing,
                                    .drain = nothing};
    const struct dims one = {1, {1}}, zero = {1, {0}};
    struct layer layer = {{3, {1, 1, 1}}, 1, 1, one, one, one, zero, zero};
    struct settings settings = {.layers = &layer,
                                .layer_count = 1,
                                .data = "zeros",
                                .weights = "zeros",
                                .iterations = SAMPLES,
                                .ops_per_iter = 1,
                                .timer = "host"};
    double pairs[TURNS], ratios[TURNS], readings[TURNS];
    struct error err;

    for (int turn = 0; turn < TURNS; turn++) {
        struct visit visit;

        if (loop_visit(&ops, NULL, &settings, &(struct visit_request){0}, &visit, &err) != CX_OK) {
            error_print(stderr, &err);
            return 1;
        }
        pairs[turn] = time_clock_pair();
        ratios[turn] = (visit.starts[SAMPLES - 1] - visit.starts[0]) / (SAMPLES - 1) / pairs[turn];
        readings[turn] = stats_mean(visit.times, SAMPLES);
        visit_free(&visit);
    }
    double ratio = stats_median(ratios, TURNS);
    printf("An empty sample costs %.2f times a pair of clock reads (%.0f ns), and reads %.0f ns. "
           "Target: at most 2, %s.\n",
           ratio, 1e9 * stats_median(pairs, TURNS), 1e9 * stats_median(readings, TURNS),
           ratio <= 2 ? "met" : "MISSED");
    return 0;
}
