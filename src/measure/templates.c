#include "measure/templates.h"

#include "util/mem.h"

struct template
{
    const char *identity;
    struct child child; /* it has ended if the template was given up */
};

/* Workers that differ only in device or ftz can share a template, since those are set after the
 * fork. The library reads the other process keys while it loads. */
static const char *identity_of(struct process process)
{
    process.device = NULL;
    process.ftz = false;
    return fields_identity(key_fields(HOME_PROCESS), &process);
}

struct child *templates_find(const struct templates *templates, const struct process *process)
{
    const char *identity = identity_of(*process);

    for (size_t i = 0; i < templates->count; i++)
        if (templates->items[i].identity == identity)
            return &templates->items[i].child;
    return NULL;
}

void templates_collect(struct templates *templates, const struct process *process,
                       struct child *worker, const json_t *reply)
{
    struct template template = {.identity = identity_of(*process)};

    if (!child_adopt(&template.child, worker, reply_read_pid(reply)))
        return;
    if (templates_find(templates, process))
        child_end(&template.child);
    else
        APPEND(templates->items, templates->count, template);
}

int templates_fork(struct child *template, json_t *request, double timeout_s, struct child *worker,
                   struct error *err)
{
    json_auto_t *reply = NULL;

    TRY(child_ask_for_offspring(template, request, timeout_s, &reply, err));
    return child_adopt(worker, template, reply_read_pid(reply))
               ? CX_OK
               : error_set(err, CX_EFAIL, "the template gave no worker");
}

void templates_free(struct templates *templates)
{
    for (size_t i = 0; i < templates->count; i++)
        child_end(&templates->items[i].child);
    free(templates->items);
    *templates = (struct templates){0};
}
