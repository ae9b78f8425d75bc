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

int roster_find(const struct roster *roster, const char *backend, struct launch *launch,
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

void roster_free(struct roster *roster)
{
    names_free(&roster->names);
    facts_free(&roster->commands);
}
