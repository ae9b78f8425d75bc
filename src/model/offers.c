#include "model/offers.h"

#include <string.h>

#include "model/settings_text.h"
#include "util/text.h"

void offers_add(struct facts *offers, const char *keys, const char *values)
{
    struct names names = {0};

    names_split(&names, keys, ' ');
    for (size_t i = 0; i < names.count; i++)
        facts_set(offers, names.items[i], values);
    names_free(&names);
}

static bool has_word(const char *words, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static bool needs_no_offer(const struct key *key)
{
    return key->flags & (KEY_OF_SUPERVISOR | KEY_REQUIRED | KEY_PLANNED) ||
           key_describes_input(key);
}

static bool is_left_unset(const struct key *key, const void *record)
{
    return key->initial ? field_is_default(&key->field, record) : !key_is_relevant(key, record);
}

bool offers_call_for(const struct facts *offers, const struct field *field, const void *record)
{
    const struct key *key = key_find(field->name);

    if (key && needs_no_offer(key))
        return true;
    /* A derived field, which key_find does not know, has a value only where some key gave it one.
     */
    return (!key || facts_get(offers, field->name)) && field_text(field, record);
}

static int check_key(const struct facts *offers, const struct settings *settings,
                     const struct key *key, size_t layer, struct error *err)
{
    const void *record = key_record(key, settings, layer);
    const char *offered = facts_get(offers, key->name);

    if (offered ? text_equal(offered, ANY_VALUE)
                : needs_no_offer(key) || is_left_unset(key, record))
        return CX_OK;
    const char *value = field_text(&key->field, record);
    if (offered && (!value || text_equal(value, "auto") || has_word(offered, value)))
        return CX_OK;
    offered = offered ? offered : key->initial;
    return error_set(err, CX_EUNSUPPORTED, "%s has no %s = %s%s", settings->process.backend,
                     key->name, key_text(key, record),
                     offered ? text_format(" (it offers: %s)", offered) : "");
}

int offers_check(const struct facts *offers, const struct settings *settings, struct error *err)
{
    EACH_KEY (key)
        for (size_t layer = 0; layer < key_record_count(key, settings); layer++)
            TRY(check_key(offers, settings, key, layer, err));
    return CX_OK;
}
