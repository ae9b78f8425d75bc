#include "worker/loop.h"

#include <sys/resource.h>

#include "util/clock.h"
#include "util/mem.h"
#include "util/text.h"
#include "worker/buffers.h"
#include "worker/kernels.h"
#include "worker/verify.h"

/* The first trial meets cold caches, and one more may be disturbed. */
enum { EVIDENCE_TRIALS = 3 };

struct loop {
    const struct backend_ops *ops;
    struct backend *backend;
    const struct settings *settings;
    const struct timer *timer;
    struct sampler sampler;
    struct visit *visit;
    struct problem problem;
    struct buffers buffers;
    struct trace trace;
    int64_t began_ns;
    int64_t deadline_ns;
    int64_t dispatch_ns; /* of the sample that is being taken */
};

static int operate(struct loop *loop, int64_t count, struct error *err)
{
    for (; count > 0; count--) {
        if (loop->settings->setup == SETUP_EACH)
            TRY(loop->ops->replan(loop->backend, err));
        if (loop->settings->output == OUTPUT_ALLOCATE)
            TRY(buffers_renew_results(&loop->buffers, err));
        TRY(loop->ops->enqueue(loop->backend, err));
    }
    return CX_OK;
}

static int operate_on_device(struct loop *loop, int64_t count, struct error *err)
{
    int64_t start_ns = clock_now_ns();
    int rc = operate(loop, count, err);

    loop->dispatch_ns += clock_now_ns() - start_ns;
    return rc;
}

static int replay(struct loop *loop, struct error *err)
{
    int64_t start_ns = clock_now_ns();
    int rc = loop->ops->clock->replay(loop->backend, err);

    loop->dispatch_ns += clock_now_ns() - start_ns;
    return rc;
}

static int warm_up(struct loop *loop, struct error *err)
{
    const struct settings *settings = loop->settings;
    bool by_time = settings->warmup_time > 0;

    TRY(loop->ops->drain(loop->backend, err));
    int64_t start_ns = clock_now_ns();
    for (int64_t done = 0; done < settings->warmup ||
                           (by_time && clock_seconds_since(start_ns) < settings->warmup_time);
         done++) {
        TRY(operate(loop, 1, err));
        if (done == 0 || by_time)
            TRY(loop->ops->drain(loop->backend, err));
        if (done == 0)
            loop->visit->first_execution = clock_seconds_since(start_ns);
    }
    return loop->ops->drain(loop->backend, err);
}

/* Untimed, before each sample. */
static inline int prepare(struct loop *loop, size_t sample, bool refresh_due, struct error *err)
{
    const struct settings *settings = loop->settings;

    if (refresh_due)
        TRY(buffers_refresh(&loop->buffers, err));
    bool moved = sample == 0 || (refresh_due && (settings->refresh_mode == REFRESH_ALLOCATE ||
                                                 settings->refresh_mode == REFRESH_ROTATE));
    if (moved && loop->timer->bind) {
        TRY(loop->timer->bind(&loop->sampler, err));
        if (refresh_due)
            TRY(buffers_freshen(&loop->buffers, err));
    }
    if (settings->flush != FLUSH_NONE)
        TRY(loop->ops->flush(loop->backend, settings->flush, err));
    if (settings->idle > 0)
        (settings->idle_mode == IDLE_SLEEP ? clock_sleep_ns
                                           : clock_spin_ns)(llround(settings->idle * 1e9));
    return settings->sync == SYNC_EACH ? loop->ops->drain(loop->backend, err) : CX_OK;
}

/* Leaves whole intervals in `times`, and nanoseconds in `starts`. */
static int take_samples(struct loop *loop, struct error *err)
{
    const struct settings *settings = loop->settings;
    struct visit *visit = loop->visit;
    size_t count = (size_t)settings->iterations;
    int64_t until_refresh = settings->refresh ? 0 : INT64_MAX;

    for (size_t sample = 0; sample < count; sample++) {
        bool refresh_due = until_refresh == 0;

        until_refresh = (refresh_due ? settings->refresh : until_refresh) - 1;
        TRY(prepare(loop, sample, refresh_due, err));
        bool wait =
            settings->sync == SYNC_EACH || (settings->sync == SYNC_END && sample + 1 == count);
        loop->dispatch_ns = 0;
        int64_t start_ns = clock_now_ns();
        TRY(loop->timer->take(&loop->sampler,
                              (struct sample){.index = sample, .start_ns = start_ns, .wait = wait},
                              &visit->times[sample], err));
        visit->starts[sample] = (double)(start_ns - loop->began_ns);
        if (visit->dispatches)
            visit->dispatches[sample] =
                (double)loop->dispatch_ns / 1e9 / (double)settings->ops_per_iter;
        visit->count++;
        if (loop->deadline_ns && clock_now_ns() >= loop->deadline_ns)
            break;
    }
    return CX_OK;
}

static int finish_samples(struct loop *loop, struct error *err)
{
    const struct settings *settings = loop->settings;
    struct visit *visit = loop->visit;

    TRY(loop->ops->drain(loop->backend, err));
    if (loop->timer->finish)
        TRY(loop->timer->finish(&loop->sampler, err));
    for (size_t i = 0; i < visit->count; i++) {
        if (loop->timer->read)
            TRY(loop->timer->read(&loop->sampler, i, &visit->times[i], err));
        visit->times[i] /= (double)settings->ops_per_iter;
        visit->starts[i] /= 1e9;
    }
    if (isnan(visit->first_execution) && settings->ops_per_iter == 1)
        visit->first_execution = visit->times[0];
    return CX_OK;
}

/* Written once now, so that storing a sample never takes a page fault. */
static double *touched_array(int64_t count)
{
    double *array = mem_resize(NULL, (size_t)count, sizeof *array);

    for (int64_t i = 0; i < count; i++)
        array[i] = NAN;
    return array;
}

static int time_step(struct loop *loop, int (*step)(struct backend *, struct error *),
                     double *shortest, struct error *err)
{
    for (int trial = 0; trial < EVIDENCE_TRIALS; trial++) {
        int64_t start_ns = clock_now_ns();

        TRY(step(loop->backend, err));
        TRY(loop->ops->drain(loop->backend, err));
        *shortest = fmin(*shortest, clock_seconds_since(start_ns));
    }
    return CX_OK;
}

static double processor_seconds(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
}

static int open_timer(struct loop *loop, struct error *err)
{
    const struct settings *settings = loop->settings;

    loop->sampler = (struct sampler){.ops_per_sample = settings->ops_per_iter,
                                     .sample_count = (size_t)settings->iterations,
                                     .launches = loop->problem.launches,
                                     .waits_each = settings->sync == SYNC_EACH,
                                     .warmed_up = settings_warm_up(settings),
                                     .loop = loop,
                                     .operate = loop->ops->clock ? operate_on_device : operate,
                                     .replay = replay,
                                     .backend = loop->backend,
                                     .drain = loop->ops->drain,
                                     .device = loop->ops->clock,
                                     .tracer = loop->ops->tracer,
                                     .trace = &loop->trace};
    return loop->timer->open ? loop->timer->open(&loop->sampler, err) : CX_OK;
}

static int measure(struct loop *loop, const struct visit_request *request, struct error *err)
{
    const struct settings *settings = loop->settings;
    struct visit *visit = loop->visit;
    struct rusage before, after;

    TRY(open_timer(loop, err));
    visit->times = touched_array(settings->iterations);
    visit->starts = touched_array(settings->iterations);
    visit->dispatches = loop->ops->clock ? touched_array(settings->iterations) : NULL;
    TRY(buffers_open(&loop->buffers, (uint64_t)request->seed, err));
    TRY(warm_up(loop, err));

    if (request->time_limit > 0)
        loop->deadline_ns = clock_now_ns() + llround(request->time_limit * 1e9);
    int64_t sampling_ns = clock_now_ns();
    getrusage(RUSAGE_SELF, &before);
    TRY(take_samples(loop, err));
    getrusage(RUSAGE_SELF, &after);
    visit->busy_cores =
        (processor_seconds(&after) - processor_seconds(&before)) / clock_seconds_since(sampling_ns);
    visit->page_faults =
        (double)(after.ru_minflt - before.ru_minflt + after.ru_majflt - before.ru_majflt);
    visit->context_switches = (double)(after.ru_nivcsw - before.ru_nivcsw);
    TRY(finish_samples(loop, err));
    if (loop->ops->observe)
        loop->ops->observe(loop->backend, visit);
    visit->wall = clock_seconds_since(loop->began_ns);

    if (request->trace)
        kernels_list(&loop->trace, &loop->problem.implementation);
    if (request->verify)
        TRY(verify_results(&loop->buffers.contents, buffers_read, &loop->buffers,
                           request->save_prefix, visit, err));
    if (request->evidence && settings->setup == SETUP_EACH)
        TRY(time_step(loop, loop->ops->replan, &visit->planning, err));
    if (request->evidence && settings->reorder != REORDER_NO && loop->ops->convert)
        TRY(time_step(loop, loop->ops->convert, &visit->converting, err));
    return CX_OK;
}

void loop_add_offers(const struct backend_ops *ops, struct facts *offers)
{
    struct buffer timers = {0};

    for (const struct timer *const *timer = all_timers; *timer; timer++) {
        if ((*timer)->take && (ops->clock || !(*timer)->needs_device_clock)) {
            buffer_separate(&timers, " ");
            buffer_printf(&timers, "%s", (*timer)->name);
        }
    }
    offers_add(offers, "timer", buffer_finish(&timers));
    offers_add(offers, "data weights refresh ops_per_iter idle", ANY_VALUE);
    offers_add(offers, "refresh_target", "both input weights");
    offers_add(offers, "refresh_mode", "allocate fill rewrite rotate decoy pause");
    offers_add(offers, "allocator", "pool system");
    offers_add(offers, "flush", "none data all");
    offers_add(offers, "sync", "each end none");
    offers_add(offers, "idle_mode", "sleep spin");
    offers_add(offers, "output", "reuse allocate");
    offers_add(offers, "setup", "once each");
}

static int try_visit(const struct backend_ops *ops, struct backend *backend,
                     const struct settings *settings, const struct visit_request *request,
                     struct visit *visit, struct error *err)
{
    struct loop loop = {.ops = ops,
                        .backend = backend,
                        .settings = settings,
                        .timer = request->trace ? &kernel_timer : timer_find(settings->timer),
                        .visit = visit};

    loop.buffers = (struct buffers){.ops = ops, .backend = backend, .problem = &loop.problem};
    loop.began_ns = clock_now_ns();
    *visit = visit_blank();
    TRY(problem_check_counts(settings, err));
    TRY(buffers_check_memory(&loop.buffers, settings_bytes(settings), err));
    problem_init(&loop.problem, settings);

    int64_t planning_ns = clock_now_ns();
    int rc = ops->plan(backend, &loop.problem, err);
    visit->setup = clock_seconds_since(planning_ns);
    if (rc == CX_OK) {
        problem_name_implementation(&loop.problem);
        visit->implementation.name = loop.problem.implementation.name;
        rc = measure(&loop, request, err);
    }
    if (request->verify || request->trace) {
        visit->implementation = loop.problem.implementation;
        loop.problem.implementation = (struct implementation){0};
    }
    buffers_close(&loop.buffers);
    ops->unplan(backend);
    problem_free(&loop.problem);
    trace_free(&loop.trace);
    return rc;
}

int loop_visit(const struct backend_ops *ops, struct backend *backend,
               const struct settings *settings, const struct visit_request *request,
               struct visit *visit, struct error *err)
{
    *visit = visit_blank();
    if (request->trace && !ops->tracer)
        return error_set(err, CX_EUNSUPPORTED, "%s cannot list its kernels",
                         settings->process.backend);
    TRY(problem_check_trace(settings, request, err));
    for (;;) {
        int rc = try_visit(ops, backend, settings, request, visit, err);

        if (rc == CX_OK || !ops->abandon_plan || !ops->abandon_plan(backend))
            return rc;
        visit_free(visit);
    }
}
