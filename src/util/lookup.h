/* A hash table from interned strings to positions. {0} is empty. */
#ifndef CX_UTIL_LOOKUP_H
#define CX_UTIL_LOOKUP_H

#include <stdbool.h>
#include <stddef.h>

struct lookup {
    void *table; /* a GHashTable, once there is a key */
    size_t count;
};

/* Stores `value` unless the key is present, and returns the value that the key has now. */
size_t lookup_claim(struct lookup *lookup, const char *interned, size_t value);
bool lookup_find(const struct lookup *lookup, const char *interned, size_t *value);
void lookup_free(struct lookup *lookup);

#endif
