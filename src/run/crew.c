#include "run/crew.h"

#include <inttypes.h>

#include "run/child.h"
#include "util/clock.h"
#include "util/mem.h"
#include "wire/message.h"

/* `timeout` is for a visit; importing a framework must not count against a short one. */
static const double LEAST_START_TIMEOUT_S = 60;

struct member {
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

static int ask(struct member *member, json_t *request, size_t samples, double timeout_s,
               json_t **reply, struct error *err)
{
    TRY(child_ask(&member->child, request, samples, timeout_s, reply, err));
    return reply_read_status(*reply, err);
}

static int start_member(struct crew *crew, struct member *member, struct process process,
                        struct error *err)
{
    int64_t start_ns = clock_now_ns();
    struct launch launch;
    json_t *reply = NULL;

    TRY(roster_find(crew->roster, &process, &launch, err));
    TRY(child_start(&member->child, &launch, crew->chatter, err));
    int rc = ask(member, message_hello(&process, crew->first_cpu), 0,
                 MAX(crew->timeout_s, LEAST_START_TIMEOUT_S), &reply, err);
    if (rc == CX_OK)
        rc = reply_read_hello(reply, &member->info, err);
    json_decref(reply);
    if (rc != CX_OK) {
        child_end(&member->child);
        return rc;
    }
    process.device = member->info.device;
    member->resolved_identity = fields_identity(process_fields, &process);
    member->visited = false;
    member->start_s = clock_seconds_since(start_ns);
    return CX_OK;
}

static const char *lane_of(const struct worker_info *info, const struct settings *settings)
{
    struct names keys = {0};
    struct buffer lane = {0};

    names_split(&keys, info->separates ? info->separates : "", ' ');
    for (size_t i = 0; i < keys.count; i++) {
        const struct field *field = field_find(settings_fields, keys.items[i]);
        const char *value = field ? field_text(field, settings) : NULL;

        buffer_printf(&lane, "%s;", value ? value : "");
    }
    names_free(&keys);
    return buffer_finish(&lane);
}

static bool serves(const struct member *member, const char *identity,
                   const struct settings *visited)
{
    return (member->identity == identity || member->resolved_identity == identity) &&
           (!visited || !member->lane || member->lane == lane_of(&member->info, visited));
}

/* `visited` is NULL for a request that any of the process's lanes can answer. */
static int switch_to(struct crew *crew, const struct process *process,
                     const struct settings *visited, struct member **out, struct error *err)
{
    const char *identity = fields_identity(process_fields, process);
    size_t index = 0;

    while (index < crew->count && !serves(&crew->members[index], identity, visited))
        index++;
    if (index != crew->running && crew->running < crew->count)
        child_suspend(&crew->members[crew->running].child);
    if (index == crew->count)
        APPEND(crew->members, crew->count, (struct member){.identity = identity});
    struct member *member = *out = &crew->members[index];
    if (index != crew->running)
        child_resume(&member->child);
    crew->running = index;

    if (member->refusal)
        return error_set(err, member->refusal, "%s", member->reason);
    if (!member->child.pid)
        member->refusal = start_member(crew, member, *process, err);
    if (member->refusal)
        member->reason = text_intern(err->message);
    return member->refusal;
}

int crew_greet(struct crew *crew, const struct process *process, const struct worker_info **info,
               struct error *err)
{
    struct member *member;

    TRY(switch_to(crew, process, NULL, &member, err));
    *info = &member->info;
    return CX_OK;
}

int crew_algorithms(struct crew *crew, const struct settings *settings, struct names *algorithms,
                    struct error *err)
{
    struct member *member;
    json_t *reply = NULL;

    TRY(switch_to(crew, &settings->process, NULL, &member, err));
    int rc = ask(member, message_algorithms(settings), 0, crew->timeout_s, &reply, err);
    if (rc == CX_OK)
        reply_read_algorithms(reply, algorithms);
    json_decref(reply);
    if (rc == CX_OK && !algorithms->count)
        return error_set(err, CX_EUNSUPPORTED, "%s offers no algorithm for this layer",
                         settings->process.backend);
    return rc;
}

int crew_visit(struct crew *crew, const struct settings *settings,
               const struct visit_request *request, struct visit *visit, struct error *err)
{
    struct member *member;
    json_t *reply = NULL;

    *visit = visit_blank();
    TRY(switch_to(crew, &settings->process, settings, &member, err));
    member->lane = lane_of(&member->info, settings);
    visit->fresh = !member->visited;
    member->visited = true;
    int rc =
        ask(member, message_visit(settings, request),
            (size_t)CLAMP(settings->iterations, 0, ITERATIONS_MAX), crew->timeout_s, &reply, err);
    if (rc == CX_OK)
        rc = reply_read_visit(reply, settings->ops_per_iter, visit, err);
    json_decref(reply);
    /* The crew's other workers on that device are stopped, so they are no disturbance. */
    for (const struct member *other = crew->members; other < crew->members + crew->count; other++)
        if (visit->other_processes > 0 && other != member && other->child.pid &&
            other->info.device == member->info.device)
            visit->other_processes--;
    if (rc == CX_OK && request->time_limit <= 0 && (int64_t)visit->count != settings->iterations) {
        rc = error_set(err, CX_EFAIL, "the worker took %zu samples, not %" PRId64, visit->count,
                       settings->iterations);
        visit_free(visit);
    }
    /* A failure may have left the library or the device in a state that would spoil the next point.
     */
    if (rc == CX_EFAIL)
        child_end(&member->child);
    return rc;
}

int crew_ready(struct crew *crew, const struct settings *settings, struct error *err)
{
    struct member *member;

    return switch_to(crew, &settings->process, settings, &member, err);
}

double crew_start_time(const struct crew *crew)
{
    return crew->members[crew->running].start_s;
}

void crew_dismiss(struct crew *crew)
{
    for (size_t i = 0; i < crew->count; i++) {
        child_end(&crew->members[i].child);
        worker_info_free(&crew->members[i].info);
    }
    free(crew->members);
    crew->members = NULL;
    crew->count = crew->running = 0;
}
