#include "worker/loop.h"

#include <sys/resource.h>

#include "util/clock.h"
#include "util/mem.h"
#include "worker/buffers.h"
#include "worker/verify.h"

/* A launch queue that fills behind a closed gate blocks the host, which alone can open it, and one
 * plan may launch several kernels. So only a few wait at a time. */
enum { GATED_BATCH_LAUNCHES = 8, MOST_GATED_LAUNCHES = 30 };
enum { EVIDENCE_TRIALS = 3 };

struct loop {
    const struct backend_ops *ops;
    struct backend *backend;
    const struct settings *settings;
    struct visit *visit;
    struct problem problem;
    struct buffers buffers;
    int64_t began_ns;
    int64_t deadline_ns;
};

static inline int operate(struct loop *loop, int64_t count, struct error *err)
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

static int capture(struct loop *loop, struct error *err)
{
    struct error ignored;

    TRY(loop->ops->timer->begin_capture(loop->backend, err));
    int rc = operate(loop, loop->settings->ops_per_iter, err);
    int ended = loop->ops->timer->end_capture(loop->backend, rc == CX_OK ? err : &ignored);
    return rc == CX_OK ? ended : rc;
}

/* Untimed, before each sample. */
static inline int prepare(struct loop *loop, size_t sample, bool refresh_due, struct error *err)
{
    const struct settings *settings = loop->settings;

    if (refresh_due)
        TRY(buffers_refresh(&loop->buffers, err));
    /* A graph holds the buffers' addresses, which these two modes change. */
    if (settings->timer == TIMER_GRAPH &&
        (sample == 0 || (refresh_due && (settings->refresh_mode == REFRESH_ALLOCATE ||
                                         settings->refresh_mode == REFRESH_ROTATE))))
        TRY(capture(loop, err));
    if (settings->flush != FLUSH_NONE)
        TRY(loop->ops->flush(loop->backend, settings->flush, err));
    if (settings->idle > 0)
        (settings->idle_mode == IDLE_SLEEP ? clock_sleep_ns
                                           : clock_spin_ns)(llround(settings->idle * 1e9));
    return settings->sync == SYNC_EACH ? loop->ops->drain(loop->backend, err) : CX_OK;
}

static int run_between_marks(struct loop *loop, size_t mark, int64_t operations, struct error *err)
{
    const struct device_timer_ops *timer = loop->ops->timer;

    TRY(timer->mark(loop->backend, mark, err));
    if (loop->settings->timer == TIMER_GRAPH)
        TRY(timer->replay(loop->backend, err));
    else
        TRY(operate(loop, operations, err));
    return timer->mark(loop->backend, mark + 1, err);
}

/* The sum over batches that each waited behind the gate, so the host's delays are never counted. */
static int time_gated(struct loop *loop, double *seconds, struct error *err)
{
    const struct device_timer_ops *timer = loop->ops->timer;
    int64_t batch = MAX(GATED_BATCH_LAUNCHES / (int64_t)loop->problem.launches, 1);

    *seconds = 0;
    for (int64_t left = loop->settings->ops_per_iter; left > 0; left -= batch) {
        double part;

        TRY(timer->close_gate(loop->backend, err));
        int rc = run_between_marks(loop, 0, MIN(left, batch), err);
        timer->open_gate(loop->backend);
        TRY(rc);
        TRY(loop->ops->drain(loop->backend, err));
        TRY(timer->elapsed(loop->backend, 0, 1, &part, err));
        *seconds += part;
    }
    return CX_OK;
}

static int time_on_device(struct loop *loop, size_t sample, double *seconds, struct error *err)
{
    if (loop->settings->timer == TIMER_GATED)
        return time_gated(loop, seconds, err);
    if (loop->settings->sync != SYNC_EACH)
        return run_between_marks(loop, 2 * sample, loop->settings->ops_per_iter, err);
    TRY(run_between_marks(loop, 0, loop->settings->ops_per_iter, err));
    TRY(loop->ops->drain(loop->backend, err));
    return loop->ops->timer->elapsed(loop->backend, 0, 1, seconds, err);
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
        int64_t start_ns = clock_now_ns();
        if (settings->timer == TIMER_HOST) {
            TRY(operate(loop, settings->ops_per_iter, err));
            if (wait)
                TRY(loop->ops->drain(loop->backend, err));
            visit->times[sample] = (double)(clock_now_ns() - start_ns) * 1e-9;
        } else {
            TRY(time_on_device(loop, sample, &visit->times[sample], err));
        }
        visit->starts[sample] = (double)(start_ns - loop->began_ns);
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
    bool marks_unread = settings->timer != TIMER_HOST && settings->sync != SYNC_EACH;

    TRY(loop->ops->drain(loop->backend, err));
    for (size_t i = 0; i < visit->count; i++) {
        if (marks_unread)
            TRY(loop->ops->timer->elapsed(loop->backend, 2 * i, 2 * i + 1, &visit->times[i], err));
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

static int measure(struct loop *loop, const struct visit_request *request, struct error *err)
{
    const struct settings *settings = loop->settings;
    struct visit *visit = loop->visit;
    struct rusage before, after;

    if (settings->timer == TIMER_GATED && loop->problem.launches > MOST_GATED_LAUNCHES)
        return error_set(
            err, CX_EUNSUPPORTED,
            "the chain makes %zu launches, and %d fit behind the gate; use timer = graph",
            loop->problem.launches, MOST_GATED_LAUNCHES);
    visit->times = touched_array(settings->iterations);
    visit->starts = touched_array(settings->iterations);
    if (settings->timer != TIMER_HOST)
        TRY(loop->ops->timer->reserve_marks(
            loop->backend, settings->sync == SYNC_EACH ? 2 : 2 * (size_t)settings->iterations,
            err));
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

    if (request->verify)
        TRY(verify_results(&loop->buffers.contents, buffers_read, &loop->buffers,
                           request->save_prefix, visit, err));
    if (request->evidence && settings->setup == SETUP_EACH)
        TRY(time_step(loop, loop->ops->replan, &visit->planning, err));
    if (request->evidence && settings->reorder != REORDER_NO && loop->ops->convert)
        TRY(time_step(loop, loop->ops->convert, &visit->converting, err));
    return CX_OK;
}

static int check_protocol(const struct loop *loop, struct error *err)
{
    const struct settings *s = loop->settings;

    TRY(problem_check_counts(s, err));
    if (s->timer != TIMER_HOST && !loop->ops->timer)
        return error_set(err, CX_EUNSUPPORTED, "this back end has only the host timer");
    return CX_OK;
}

int loop_visit(const struct backend_ops *ops, struct backend *backend,
               const struct settings *settings, const struct visit_request *request,
               struct visit *visit, struct error *err)
{
    struct loop loop = {.ops = ops, .backend = backend, .settings = settings, .visit = visit};

    loop.buffers = (struct buffers){.ops = ops, .backend = backend, .problem = &loop.problem};
    loop.began_ns = clock_now_ns();
    *visit = visit_blank();
    TRY(check_protocol(&loop, err));
    TRY(buffers_check_memory(&loop.buffers, settings_bytes(settings), err));
    problem_init(&loop.problem, settings);

    int64_t planning_ns = clock_now_ns();
    int rc = ops->plan(backend, &loop.problem, err);
    visit->setup = clock_seconds_since(planning_ns);
    visit->implementation = loop.problem.implementation;
    if (rc == CX_OK)
        rc = measure(&loop, request, err);
    buffers_close(&loop.buffers);
    ops->unplan(backend);
    problem_free(&loop.problem);
    return rc;
}
