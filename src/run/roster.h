/* Which program serves which back end. */
#ifndef CX_RUN_ROSTER_H
#define CX_RUN_ROSTER_H

#include "model/settings.h"
#include "util/error.h"
#include "util/names.h"

/* The back ends added with --worker, and the environments of --env; {0} has none. */
struct roster {
    struct names names;
    struct facts commands;
    struct names environments;
    struct facts variables; /* each named ENVIRONMENT:VARIABLE */
};

struct launch {
    const char *argv[4];
    const struct facts *variables; /* may be NULL */
    const char *prefix;            /* of the names of those that are to be set */
};

extern const char *const roster_built_in[];

/* Takes NAME=COMMAND. A built-in back end's name replaces its worker. */
int roster_add(struct roster *roster, const char *assignment, struct error *err);
/* Takes NAME:VARIABLE=VALUE, or NAME: for one that sets nothing. */
int roster_add_variable(struct roster *roster, const char *assignment, struct error *err);
int roster_find(const struct roster *roster, const struct process *process, struct launch *launch,
                struct error *err);
void roster_free(struct roster *roster);

#endif
