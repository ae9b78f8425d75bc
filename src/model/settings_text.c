#include "model/settings_text.h"

#include <string.h>

#include "model/workload.h"
#include "util/text.h"
#include "util/units.h"

static const char *count_text(const struct key *key, const void *record)
{
    for (const char *const *word = key->words; word && *word; word++)
        if (key_word_as_count(*word) == FIELD_AT(const int64_t, &key->field, record))
            return *word;
    return field_text(&key->field, record);
}

const char *key_text(const struct key *key, const void *record)
{
    const struct settings *settings = record;

    switch (key->type) {
    case KEY_COUNT:
        return count_text(key, record);
    case KEY_COUNT_OR_DURATION:
        return settings->warmup_time > 0 ? units_compact_time(settings->warmup_time)
                                         : count_text(key, record);
    case KEY_DURATION:
        return units_compact_time(FIELD_AT(const double, &key->field, record));
    case KEY_BYTES:
        return units_compact_bytes((double)FIELD_AT(const int64_t, &key->field, record));
    case KEY_PERCENT:
        return text_format("%.6g%%", 100 * FIELD_AT(const double, &key->field, record));
    default:
        return field_text(&key->field, record);
    }
}

bool key_is_relevant(const struct key *key, const void *record)
{
    if (key->home == HOME_LAYER && !key_describes_input(key) &&
        !layer_kind_takes(layer_kind_of(record), key))
        return false;
    if (key->flags & KEY_RARE && field_is_default(&key->field, record))
        return false;
    return !key->matters || key->matters(record);
}

static const char *chosen_algorithm(const struct settings *settings)
{
    if (!settings->layer_count)
        return settings->algorithm;
    const char *first = settings->layers[0].algorithm;
    for (size_t i = 1; i < settings->layer_count; i++)
        if (!text_equal(settings->layers[i].algorithm, first))
            return "search";
    return first ? first : text_equal(settings->algorithm, "search") ? "search" : "heuristic";
}

void settings_as_keys(const struct settings *settings, struct facts *keys)
{
    EACH_KEY (key)
        if ((key->home == HOME_PROCESS || key->home == HOME_SETTINGS) &&
            !settings_leave_to_code(settings, key) &&
            key_is_relevant(key, key_record(key, settings, 0)))
            facts_set(keys, key->name, key_text(key, key_record(key, settings, 0)));
    if (!settings_leave_to_code(settings, key_find("algorithm")))
        facts_set(keys, "algorithm", chosen_algorithm(settings));
}

/* A value with a comma or a # needs quotes, and the parser accepts quotes only in a list. A comma
 * at the end makes the value a list of one. */
static void add_case_lines(struct buffer *lines, const struct user_case *user_case)
{
    struct facts arguments = {0};

    if (user_case->call)
        buffer_printf(lines, "call = %s\n", user_case->call);
    case_list_arguments(user_case, &arguments);
    for (const struct fact *each = arguments.items; each < arguments.items + arguments.count;
         each++) {
        const char *quote = strchr(each->value, '"') ? "'" : "\"";

        buffer_printf(lines, "%s = %s\n", each->name,
                      strpbrk(each->value, ",#") ? text_format("%s%s%s,", quote, each->value, quote)
                                                 : each->value);
    }
    facts_free(&arguments);
}

const char *settings_layer_lines(const struct settings *settings)
{
    struct buffer lines = {0};

    for (size_t i = 0; i < settings->layer_count; i++) {
        buffer_printf(&lines, "%s", i ? "[then]\n" : "");
        EACH_KEY (key) {
            /* A later layer has no input of its own. */
            if (key->home != HOME_LAYER || (i > 0 && key_describes_input(key)))
                continue;
            if (key_is_relevant(key, &settings->layers[i]))
                buffer_printf(&lines, "%s = %s\n", key->name, key_text(key, &settings->layers[i]));
        }
    }
    add_case_lines(&lines, &settings->user_case);
    return buffer_finish(&lines);
}

void settings_apply(struct settings *settings, const char *words)
{
    struct facts changes = {0};

    facts_split(&changes, words);
    for (size_t i = 0; i < changes.count; i++) {
        const struct key *key = key_find(changes.items[i].name);

        for (size_t layer = 0; layer < key_record_count(key, settings); layer++)
            field_assign(&key->field, key_record(key, settings, layer), changes.items[i].value);
        case_impose(settings, key);
    }
    if (facts_get(&changes, "algorithm"))
        settings_name_algorithm(settings);
    facts_free(&changes);
}
