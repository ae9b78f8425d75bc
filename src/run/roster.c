#include "run/roster.h"

#include <string.h>

#include "util/mem.h"
#include "util/path.h"

const char *const roster_built_in[] = {"onednn", "cudnn", "torch", NULL};

int roster_add(struct roster *roster, const char *assignment, struct error *err)
{
    const char *equals = strchr(assignment, '=');
    const char *name = equals ? text_trimmed(assignment, (size_t)(equals - assignment)) : "";

    if (!equals || !*name || !equals[1] || strpbrk(name, ", \t") ||
        text_equal(text_lower(name), "auto")) {
        error_describe(err, (struct where){0}, "--worker cannot be '%.200s'", assignment);
        return error_hinted(err, CX_EINPUT, "write --worker NAME=COMMAND, then use backend = NAME");
    }
    names_include(&roster->names, name);
    facts_set(&roster->commands, name, equals + 1);
    return CX_OK;
}

int roster_add_variable(struct roster *roster, const char *assignment, struct error *err)
{
    static const char *const word =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    size_t length = strcspn(assignment, ":=, \t\"'()[]#$");
    const char *name = text_slice(assignment, length),
               *variable = assignment + length + (assignment[length] != 0);
    const char *equals = variable + strspn(variable, word);

    if (!length || assignment[length] != ':' ||
        (*variable &&
         (equals == variable || *equals != '=' || text_equal(text_lower(name), "default")))) {
        error_describe(err, (struct where){0}, "--env cannot be '%.200s'", assignment);
        return error_hinted(
            err, CX_EINPUT,
            "write --env NAME:VARIABLE=VALUE; default: stands for the environment as it is");
    }
    names_include(&roster->environments, name);
    if (*variable)
        facts_set(&roster->variables, text_slice(assignment, (size_t)(equals - assignment)),
                  equals + 1);
    return CX_OK;
}

static int find_program(const struct roster *roster, const char *backend, struct launch *launch,
                        struct error *err)
{
    const char *command = facts_get(&roster->commands, backend), *home = path_program_directory();
    /* A build tree, an installation that may have been moved, and the configured one. */
    const char *directories[] = {home, path_join(home, "../libexec/convexp"), PKGLIBEXECDIR};

    if (command) {
        *launch = (struct launch){{"/bin/sh", "-c", command}};
        return CX_OK;
    }
    for (size_t i = 0; i < COUNT_OF(directories) && text_find(roster_built_in, backend) >= 0; i++) {
        *launch = (struct launch){{text_format("%s/convexp-worker-%s", directories[i], backend)}};
        if (path_exists(launch->argv[0]))
            return CX_OK;
    }
    return error_set(err, CX_EFAIL, "this build of convexp has no %s worker", backend);
}

int roster_find(const struct roster *roster, const struct process *process, struct launch *launch,
                struct error *err)
{
    if (process_has_own_env(process) && text_find(roster->environments.items, process->env) < 0)
        return error_set(err, CX_EUNSUPPORTED,
                         "the environment %s is not defined; give --env %s:VARIABLE=VALUE",
                         process->env, process->env);
    TRY(find_program(roster, process->backend, launch, err));
    launch->variables = process_has_own_env(process) ? &roster->variables : NULL;
    launch->prefix = launch->variables ? text_format("%s:", process->env) : NULL;
    return CX_OK;
}

void roster_free(struct roster *roster)
{
    names_free(&roster->environments);
    facts_free(&roster->variables);
    names_free(&roster->names);
    facts_free(&roster->commands);
}
