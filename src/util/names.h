/* A growing list of interned strings, and a list of named facts. {0} is empty for both. */
#ifndef CX_UTIL_NAMES_H
#define CX_UTIL_NAMES_H

#include <stddef.h>

struct names {
    const char **items; /* NULL-terminated once there is one */
    size_t count;
};

void names_add(struct names *names, const char *name);
/* Returns the name's position, adding it if it is new. */
size_t names_include(struct names *names, const char *name);
/* Adds the trimmed, non-empty pieces of `text`. */
void names_split(struct names *names, const char *text, char separator);
void names_free(struct names *names);

struct fact {
    const char *name;
    const char *value;
};

struct facts {
    struct fact *items;
    size_t count;
};

/* Replaces any earlier value. A NULL value is not recorded. */
void facts_set(struct facts *facts, const char *name, const char *value);
/* Sets a fact for each NAME=VALUE word of `text`. */
void facts_split(struct facts *facts, const char *text);
const char *facts_get(const struct facts *facts, const char *name);
void facts_free(struct facts *facts);

#endif
