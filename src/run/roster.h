/* Which program serves which back end. */
#ifndef CX_RUN_ROSTER_H
#define CX_RUN_ROSTER_H

#include "util/error.h"
#include "util/names.h"

/* The back ends added with --worker; {0} has none. */
struct roster {
    struct names names;
    struct facts commands;
};

struct launch {
    const char *argv[4];
};

extern const char *const roster_built_in[];

/* Takes NAME=COMMAND. A built-in back end's name replaces its worker. */
int roster_add(struct roster *roster, const char *assignment, struct error *err);
int roster_find(const struct roster *roster, const char *backend, struct launch *launch,
                struct error *err);
void roster_free(struct roster *roster);

#endif
