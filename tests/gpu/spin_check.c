/* convexp-spin-check: times a kernel of known length with the real measuring loop.
 *
 * Two events around any kernel also hold the device's own cost of starting it, which no timer can
 * take out. So the goal is reported for each length, but what must hold is that added length shows
 * up in full. */
#include "gpu/fixture.h"
#include "util/mem.h"
#include "worker/loop.h"

enum { SAMPLES = 51 };
static const double GOAL_SHARE = 0.01, GOAL_S = 0.5e-6;

static uint64_t spin_ns;

static int enqueue_spin(struct backend *backend, struct error *err)
{
    return device_launch_wait(&backend->device, KERNEL_SPIN, spin_ns, err);
}

static int compare(const void *left, const void *right)
{
    const double *a = left, *b = right;

    return (*a > *b) - (*a < *b);
}

static int time_spin(struct backend *backend, struct settings *settings, const char *timer,
                     double *seconds, struct error *err)
{
    struct backend_ops ops = cudnn_ops;
    struct visit visit;

    ops.enqueue = enqueue_spin;
    settings->timer = timer;
    int rc = loop_visit(&ops, backend, settings, &(struct visit_request){0}, &visit, err);
    if (rc == CX_OK) {
        qsort(visit.times, visit.count, sizeof *visit.times, compare);
        *seconds = visit.times[visit.count / 2];
    }
    visit_free(&visit);
    return rc;
}

static int check(struct backend *backend, struct settings *settings, struct error *err)
{
    static const char *const timers[] = {"host", "event", "graph", "gated"};
    double first_excess = NAN, excess = NAN, spun = NAN;

    puts("   spun us    host us   event us   graph us   gated us  gated within 1% or 0.5 us");
    for (spin_ns = 10000; spin_ns <= 10000000; spin_ns *= 10) {
        double seconds[COUNT_OF(timers)];

        for (size_t i = 0; i < COUNT_OF(timers); i++)
            TRY(time_spin(backend, settings, timers[i], &seconds[i], err));
        spun = (double)backend->device.signals->spun_ns / 1e9;
        excess = seconds[3] - spun;
        first_excess = isnan(first_excess) ? excess : first_excess;
        printf("%10.2f %10.2f %10.2f %10.2f %10.2f  %s\n", 1e6 * spun, 1e6 * seconds[0],
               1e6 * seconds[1], 1e6 * seconds[2], 1e6 * seconds[3],
               fabs(excess) <= fmax(GOAL_SHARE * spun, GOAL_S) ? "met" : "MISSED");
    }
    if (fabs(excess - first_excess) > GOAL_SHARE * spun)
        return error_set(err, CX_EFAIL, "the gated timer does not follow the kernel's length");
    return CX_OK;
}

int main(void)
{
    struct layer layer = fixture_layer();
    struct settings settings = fixture_settings(&layer);
    struct backend *backend;
    struct error err;

    settings.warmup = 3;
    settings.iterations = SAMPLES;
    int rc = fixture_open(&backend, &settings, &err);
    if (rc == CX_OK)
        rc = check(backend, &settings, &err);
    cudnn_ops.close(backend);
    if (rc != CX_OK)
        error_print(stderr, &err);
    return rc != CX_OK;
}
