/* Linked into a real worker with --wrap=worker_serve. It writes each step to the file `events`, and
 * replaces the clock with one that only those steps move. spy.py does the same in Python. */
#include "util/clock.h"
#include "worker/backend.h"

enum { ENQUEUE_NS = 4000, FILL_NS = 1000000, FLUSH_NS = 10000000 };

static const struct backend_ops *real;
static FILE *events;
static int64_t now_ns = 1;

static void note(const char *event, int64_t duration_ns)
{
    fprintf(events, "%s\n", event);
    now_ns += duration_ns;
}

int64_t clock_now_ns(void)
{
    return now_ns;
}

void clock_sleep_ns(int64_t duration_ns)
{
    note("sleep", duration_ns);
}

void clock_spin_ns(int64_t duration_ns)
{
    note("spin", duration_ns);
}

static int spy_fill(struct backend *backend, size_t tensor, void *buffer, const struct fill *fill,
                    struct error *err)
{
    note(tensor == 0 ? "fill-input" : "fill-weights", FILL_NS);
    return real->fill(backend, tensor, buffer, fill, err);
}

static int spy_flush(struct backend *backend, enum flush flush, struct error *err)
{
    note(flush == FLUSH_ALL ? "flush-all" : "flush-data", FLUSH_NS);
    return real->flush(backend, flush, err);
}

static int spy_enqueue(struct backend *backend, struct error *err)
{
    note("enqueue", ENQUEUE_NS);
    return real->enqueue(backend, err);
}

static int spy_drain(struct backend *backend, struct error *err)
{
    note("drain", 0);
    return real->drain(backend, err);
}

int real_serve(const struct backend_ops *ops) __asm__("__real_worker_serve");
int spy_serve(const struct backend_ops *ops) __asm__("__wrap_worker_serve");

int spy_serve(const struct backend_ops *ops)
{
    struct backend_ops spied = *ops;

    real = ops;
    spied.fill = spy_fill;
    spied.flush = spy_flush;
    spied.enqueue = spy_enqueue;
    spied.drain = spy_drain;
    events = fopen("events", "w");
    if (!events)
        return 1;
    int status = real_serve(&spied);
    return fclose(events) != 0 || status;
}
