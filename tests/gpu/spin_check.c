/* convexp-spin-check: times a kernel of known length with the real measuring loop.
 *
 * Every timer reads a little more than the kernel spun, and that excess is its floor. Each is
 * printed beside what an H200 read. The floors that are the device's alone may be at most twice the
 * H200's, and no timer may read less than the kernel spun. */
#include "gpu/fixture.h"
#include "util/mem.h"
#include "worker/loop.h"

enum { SAMPLES = 51, LENGTHS = 4, SHORTEST_NS = 10000 };
/* Other devices have other floors. A timer that is broken is off by far more than this. */
static const double FLOOR_ALLOWANCE = 2;
/* Of the length. Some devices' clocks move in steps of a microsecond, which is allowed besides. */
static const double SHARE_ALLOWANCE = 0.01, STEP_ALLOWANCE_S = 1e-6;

static const struct {
    const char *name;
    double h200_floor_s; /* at 10 us */
    bool includes_host;  /* whose speed says nothing of the timer */
} timers[] = {
    {.name = "host", .h200_floor_s = 12.6e-6, .includes_host = true},
    {.name = "event", .h200_floor_s = 8.1e-6, .includes_host = true},
    {.name = "graph", .h200_floor_s = 4.1e-6, .includes_host = true},
    {.name = "gated", .h200_floor_s = 3.2e-6},
    /* It comes last, since tracing slows every later launch. */
    {.name = "kernel", .h200_floor_s = 0.6e-6},
};

struct reading {
    double seconds, spun_s;
};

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

static int time_spin(struct backend *backend, const struct settings *settings,
                     struct reading *reading, struct error *err)
{
    struct backend_ops ops = cudnn_ops;
    struct visit visit;

    ops.enqueue = enqueue_spin;
    int rc = loop_visit(&ops, backend, settings, &(struct visit_request){0}, &visit, err);
    if (rc == CX_OK) {
        qsort(visit.times, visit.count, sizeof *visit.times, compare);
        *reading = (struct reading){.seconds = visit.times[visit.count / 2],
                                    .spun_s = (double)backend->device.signals->spun_ns / 1e9};
    }
    visit_free(&visit);
    return rc;
}

static int check_reading(size_t timer, struct reading reading, struct error *err)
{
    double excess = reading.seconds - reading.spun_s,
           slack = SHARE_ALLOWANCE * reading.spun_s + STEP_ALLOWANCE_S;

    if (excess < -slack || (!timers[timer].includes_host &&
                            excess > FLOOR_ALLOWANCE * timers[timer].h200_floor_s + slack))
        return error_set(err, CX_EFAIL, "the %s timer reads %.2f us for a kernel of %.2f us",
                         timers[timer].name, 1e6 * reading.seconds, 1e6 * reading.spun_s);
    return CX_OK;
}

static void print_readings(struct reading readings[COUNT_OF(timers)][LENGTHS])
{
    printf("%14s", "spun us");
    for (size_t timer = 0; timer < COUNT_OF(timers); timer++)
        printf("%10s", timers[timer].name);
    for (size_t length = 0; length < LENGTHS; length++) {
        printf("\n%14.2f", 1e6 * readings[0][length].spun_s);
        for (size_t timer = 0; timer < COUNT_OF(timers); timer++)
            printf("%10.2f", 1e6 * readings[timer][length].seconds);
    }
    printf("\n%14s", "an H200 at 10");
    for (size_t timer = 0; timer < COUNT_OF(timers); timer++)
        printf("%10.2f", SHORTEST_NS / 1e3 + 1e6 * timers[timer].h200_floor_s);
    putchar('\n');
}

static int check(struct backend *backend, struct settings *settings, struct error *err)
{
    struct reading readings[COUNT_OF(timers)][LENGTHS] = {0};
    int rc = CX_OK;

    for (size_t timer = 0; rc == CX_OK && timer < COUNT_OF(timers); timer++) {
        settings->timer = timers[timer].name;
        spin_ns = SHORTEST_NS;
        for (size_t length = 0; rc == CX_OK && length < LENGTHS; length++, spin_ns *= 10)
            rc = time_spin(backend, settings, &readings[timer][length], err);
    }
    print_readings(readings);
    for (size_t i = 0; rc == CX_OK && i < COUNT_OF(timers) * LENGTHS; i++)
        rc = check_reading(i / LENGTHS, readings[i / LENGTHS][i % LENGTHS], err);
    return rc;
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
