#include "run/worker_pool.h"

#include <inttypes.h>
#include <string.h>

#include "run/child.h"
#include "util/clock.h"
#include "util/mem.h"
#include "wire/message.h"

/* `timeout` is for a visit; importing a framework must not count against a short one. */
static const double LEAST_START_TIMEOUT_S = 60;

struct worker {
    const char *identity;
    const char *resolved_identity; /* with the device that it chose in place of `auto` */
    const char *lane; /* its values of the keys that it keeps apart; NULL before its first visit */
    struct child child;
    struct worker_info info;
    double start_s;
    bool visited;
    int refusal;
    const char *reason;
};

static int ask(struct worker_pool *pool, struct worker *worker, json_t *request, size_t samples,
               double timeout_s, json_t **reply, struct error *err)
{
    TRY(child_ask(&worker->child, request, samples, timeout_s, reply, err));
    reply_read_list(*reply, "warnings", &pool->warnings);
    return reply_read_status(*reply, err);
}

static int start_worker(struct worker_pool *pool, struct worker *worker, struct process process,
                        struct error *err)
{
    int64_t start_ns = clock_now_ns();
    struct launch launch;
    json_t *reply = NULL;

    TRY(worker_registry_find(pool->registry, &process, &launch, err));
    TRY(child_start(&worker->child, &launch, pool->chatter, err));
    int rc = ask(pool, worker, message_hello(&process, pool->first_cpu), 0,
                 MAX(pool->timeout_s, LEAST_START_TIMEOUT_S), &reply, err);
    if (rc == CX_OK)
        rc = reply_read_hello(reply, &worker->info, err);
    json_decref(reply);
    if (rc != CX_OK) {
        child_end(&worker->child);
        return rc;
    }
    process.device = worker->info.device;
    worker->resolved_identity = fields_identity(key_fields(HOME_PROCESS), &process);
    worker->visited = false;
    worker->start_s = clock_seconds_since(start_ns);
    return CX_OK;
}

static const char *lane_of(const struct worker_info *info, const struct settings *settings)
{
    struct names keys = {0};
    struct buffer lane = {0};

    names_split(&keys, info->separates ? info->separates : "", ' ');
    for (size_t i = 0; i < keys.count; i++) {
        const char *word = keys.items[i], *equals = word + strcspn(word, "=");
        const struct field *field =
            field_find(key_fields(HOME_SETTINGS), text_slice(word, (size_t)(equals - word)));
        const char *value = field ? field_text(field, settings) : NULL;

        buffer_printf(&lane, "%s;",
                      value && (!*equals || text_equal(value, equals + 1)) ? value : "");
    }
    names_free(&keys);
    return buffer_finish(&lane);
}

static bool serves(const struct worker *worker, const char *identity,
                   const struct settings *visited)
{
    return (worker->identity == identity || worker->resolved_identity == identity) &&
           (!visited || !worker->lane || worker->lane == lane_of(&worker->info, visited));
}

/* `visited` is NULL for a request that any of the process's lanes can answer. */
static int switch_to(struct worker_pool *pool, const struct process *process,
                     const struct settings *visited, struct worker **out, struct error *err)
{
    const char *identity = fields_identity(key_fields(HOME_PROCESS), process);
    size_t index = 0;

    while (index < pool->count && !serves(&pool->workers[index], identity, visited))
        index++;
    if (index != pool->running && pool->running < pool->count)
        child_suspend(&pool->workers[pool->running].child);
    if (index == pool->count)
        APPEND(pool->workers, pool->count, (struct worker){.identity = identity});
    struct worker *worker = *out = &pool->workers[index];
    if (index != pool->running)
        child_resume(&worker->child);
    pool->running = index;

    if (worker->refusal)
        return error_set(err, worker->refusal, "%s", worker->reason);
    if (!worker->child.pid)
        worker->refusal = start_worker(pool, worker, *process, err);
    if (worker->refusal)
        worker->reason = text_intern(err->message);
    return worker->refusal;
}

int worker_pool_greet(struct worker_pool *pool, const struct process *process,
                      const struct worker_info **info, struct error *err)
{
    struct worker *worker;

    TRY(switch_to(pool, process, NULL, &worker, err));
    *info = &worker->info;
    return CX_OK;
}

int worker_pool_algorithms(struct worker_pool *pool, const struct settings *settings,
                           struct names *algorithms, struct error *err)
{
    struct worker *worker;
    json_t *reply = NULL;

    TRY(switch_to(pool, &settings->process, NULL, &worker, err));
    int rc = ask(pool, worker, message_algorithms(settings), 0, pool->timeout_s, &reply, err);
    if (rc == CX_OK)
        reply_read_list(reply, "algorithms", algorithms);
    json_decref(reply);
    if (rc == CX_OK && !algorithms->count)
        return error_set(err, CX_EUNSUPPORTED, "%s offers no algorithm for this layer",
                         settings->process.backend);
    return rc;
}

int worker_pool_visit(struct worker_pool *pool, const struct settings *settings,
                      const struct visit_request *request, struct visit *visit, struct error *err)
{
    struct worker *worker;
    json_t *reply = NULL;

    *visit = visit_blank();
    TRY(switch_to(pool, &settings->process, settings, &worker, err));
    worker->lane = lane_of(&worker->info, settings);
    visit->fresh = !worker->visited;
    worker->visited = true;
    int rc =
        ask(pool, worker, message_visit(settings, request, &worker->info),
            (size_t)CLAMP(settings->iterations, 0, ITERATIONS_MAX), pool->timeout_s, &reply, err);
    if (rc == CX_OK)
        rc = reply_read_visit(reply, settings->ops_per_iter, request->verify || request->trace,
                              visit, err);
    json_decref(reply);
    /* The pool's other workers on that device are stopped, so they are no disturbance. */
    for (const struct worker *other = pool->workers; other < pool->workers + pool->count; other++)
        if (visit->other_processes > 0 && other != worker && other->child.pid &&
            other->info.device == worker->info.device)
            visit->other_processes--;
    if (rc == CX_OK && request->time_limit <= 0 && (int64_t)visit->count != settings->iterations) {
        rc = error_set(err, CX_EFAIL, "the worker took %zu samples, not %" PRId64, visit->count,
                       settings->iterations);
        visit_free(visit);
    }
    /* A failure may have left the library or the device in a state that would spoil the next point.
     */
    if (rc == CX_EFAIL)
        child_end(&worker->child);
    return rc;
}

int worker_pool_ready(struct worker_pool *pool, const struct settings *settings, struct error *err)
{
    struct worker *worker;

    return switch_to(pool, &settings->process, settings, &worker, err);
}

double worker_pool_start_time(const struct worker_pool *pool)
{
    return pool->workers[pool->running].start_s;
}

void worker_pool_dismiss(struct worker_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++) {
        child_end(&pool->workers[i].child);
        worker_info_free(&pool->workers[i].info);
    }
    free(pool->workers);
    pool->workers = NULL;
    pool->count = pool->running = 0;
}
