#include "util/names.h"

#include <string.h>

#include "util/mem.h"
#include "util/text.h"

void names_add(struct names *names, const char *name)
{
    names->items = names->items ? mem_grow(names->items, names->count + 1, sizeof(char *))
                                : NEW(const char *, 2);
    names->items[names->count++] = text_intern(name);
    names->items[names->count] = NULL;
}

size_t names_include(struct names *names, const char *name)
{
    int found = text_find(names->items, name);

    if (found >= 0)
        return (size_t)found;
    names_add(names, name);
    return names->count - 1;
}

void names_split(struct names *names, const char *text, char separator)
{
    while (*text) {
        const char *end = strchrnul(text, separator);
        const char *piece = text_trimmed(text, (size_t)(end - text));

        if (*piece)
            names_add(names, piece);
        text = *end ? end + 1 : end;
    }
}

void names_free(struct names *names)
{
    free(names->items);
    *names = (struct names){0};
}

void facts_set(struct facts *facts, const char *name, const char *value)
{
    if (!value)
        return;
    struct fact fact = {text_intern(name), text_intern(value)};
    for (size_t i = 0; i < facts->count; i++) {
        if (facts->items[i].name == fact.name) {
            facts->items[i] = fact;
            return;
        }
    }
    APPEND(facts->items, facts->count, fact);
}

void facts_split(struct facts *facts, const char *text)
{
    SCOPED(names) words = {0};

    names_split(&words, text, ' ');
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *equals = strchr(word, '=');

        if (equals)
            facts_set(facts, text_slice(word, (size_t)(equals - word)), equals + 1);
    }
}

const char *facts_get(const struct facts *facts, const char *name)
{
    for (size_t i = 0; i < facts->count; i++)
        if (text_equal(facts->items[i].name, name))
            return facts->items[i].value;
    return NULL;
}

void facts_free(struct facts *facts)
{
    free(facts->items);
    *facts = (struct facts){0};
}
