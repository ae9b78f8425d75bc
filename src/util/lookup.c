#include "util/lookup.h"

#include <stdint.h>

#include "util/mem.h"
#include "util/random.h"

struct lookup_entry {
    const char *key;
    size_t value;
};

static struct lookup_entry *entry_for(const struct lookup *lookup, const char *key)
{
    size_t mask = lookup->capacity - 1, at = random_mix((uintptr_t)key) & mask;

    while (lookup->entries[at].key && lookup->entries[at].key != key)
        at = (at + 1) & mask;
    return &lookup->entries[at];
}

static void grow(struct lookup *lookup)
{
    struct lookup old = *lookup;

    lookup->capacity = old.capacity ? 2 * old.capacity : 16;
    lookup->entries = NEW(struct lookup_entry, lookup->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *entry_for(lookup, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

size_t lookup_claim(struct lookup *lookup, const char *interned, size_t value)
{
    if (2 * lookup->count >= lookup->capacity)
        grow(lookup);
    struct lookup_entry *entry = entry_for(lookup, interned);
    if (!entry->key) {
        *entry = (struct lookup_entry){interned, value};
        lookup->count++;
    }
    return entry->value;
}

bool lookup_find(const struct lookup *lookup, const char *interned, size_t *value)
{
    if (!lookup->count)
        return false;
    const struct lookup_entry *entry = entry_for(lookup, interned);
    if (entry->key)
        *value = entry->value;
    return entry->key != NULL;
}

void lookup_free(struct lookup *lookup)
{
    free(lookup->entries);
    *lookup = (struct lookup){0};
}
