#include "util/lookup.h"

#include <glib.h>

size_t lookup_claim(struct lookup *lookup, const char *interned, size_t value)
{
    if (lookup_find(lookup, interned, &value))
        return value;
    /* Interned strings are hashed and compared by their addresses. */
    if (!lookup->count++)
        lookup->table = g_hash_table_new(g_direct_hash, NULL);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    g_hash_table_insert(lookup->table, (char *)interned, GSIZE_TO_POINTER(value));
    return value;
}

bool lookup_find(const struct lookup *lookup, const char *interned, size_t *value)
{
    void *found;

    if (!lookup->count || !g_hash_table_lookup_extended(lookup->table, interned, NULL, &found))
        return false;
    *value = GPOINTER_TO_SIZE(found);
    return true;
}

void lookup_free(struct lookup *lookup)
{
    if (lookup->count)
        g_hash_table_destroy(lookup->table);
    *lookup = (struct lookup){0};
}
