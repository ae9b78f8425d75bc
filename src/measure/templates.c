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

static struct template *find(const struct templates *templates, const struct process *process)
{
    const char *identity = identity_of(*process);

    for (size_t i = 0; i < templates->count; i++)
        if (templates->items[i].identity == identity)
            return &templates->items[i];
    return NULL;
}

void templates_collect(struct templates *templates, const struct process *process,
                       struct child *worker, const json_t *reply)
{
    struct template template = {.identity = identity_of(*process)};

    if (!child_adopt(&template.child, worker, reply_read_pid(reply)))
        return;
    if (find(templates, process))
        child_end(&template.child);
    else
        APPEND(templates->items, templates->count, template);
}

bool templates_have(const struct templates *templates, const struct process *process)
{
    const struct template *template = find(templates, process);

    return template && template->child.pid;
}

int templates_fork(struct templates *templates, const struct process *process,
                   struct fork_purpose purpose, double timeout_s, struct child *worker,
                   struct error *err)
{
    struct child *template = &find(templates, process)->child;
    json_t *reply;

    TRY(child_ask_for_offspring(template, message_fork(process->device, purpose), timeout_s, &reply,
                                err));
    bool adopted = child_adopt(worker, template, reply_read_pid(reply));
    json_decref(reply);
    return adopted ? CX_OK : error_set(err, CX_EFAIL, "the template gave no worker");
}

void templates_give_up(struct templates *templates, const struct process *process)
{
    child_end(&find(templates, process)->child);
}

void templates_free(struct templates *templates)
{
    for (size_t i = 0; i < templates->count; i++)
        child_end(&templates->items[i].child);
    free(templates->items);
    *templates = (struct templates){0};
}
