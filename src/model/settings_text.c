#include "model/settings_text.h"

#include "util/text.h"
#include "util/units.h"

const char *written_field(const struct field *field, const void *record,
                          const struct settings *settings)
{
    const char *name = field->name, *text = field_text(field, record);

    if ((text_starts_with(name, "refresh_") && !settings->refresh) ||
        text_equal(name, "warmup_time") || (text_equal(name, "idle_mode") && settings->idle == 0) ||
        ((text_equal(name, "mode") || text_equal(name, "grad")) &&
         !text_equal(settings->process.backend, "torch") && !settings->grad &&
         settings->mode == MODE_EAGER))
        return NULL;
    if (text_equal(name, "env"))
        return process_has_own_env(record) ? text : NULL;
    if (text_equal(name, "padding_end"))
        return dims_equal(&((const struct layer *)record)->padding,
                          &FIELD_AT(const struct dims, field, record))
                   ? NULL
                   : text;
    if (text_equal(name, "warmup") && settings->warmup_time > 0)
        return units_compact_time(settings->warmup_time);
    if (text_equal(name, "idle"))
        return units_compact_time(settings->idle);
    if (text_equal(name, "workspace_limit"))
        return units_compact_bytes((double)settings->workspace_limit);
    if (text_equal(text, "0") && (text_equal(name, "refresh") || text_equal(name, "threads")))
        return text_equal(name, "refresh") ? "never" : "all";
    return text_equal(text, "-1") ? "auto" : text;
}

static const char *chosen_algorithm(const struct settings *settings)
{
    const char *first = settings->layers[0].algorithm;

    for (size_t i = 1; i < settings->layer_count; i++)
        if (!text_equal(settings->layers[i].algorithm, first))
            return "search";
    return first ? first : text_equal(settings->algorithm, "search") ? "search" : "heuristic";
}

void written_settings(const struct settings *settings, struct facts *keys)
{
    for (const struct field *field = process_fields; field->name; field++)
        facts_set(keys, field->name, written_field(field, &settings->process, settings));
    for (const struct field *field = settings_fields; field->name; field++)
        facts_set(keys, field->name, written_field(field, settings, settings));
    facts_set(keys, "algorithm", chosen_algorithm(settings));
}

const char *written_layers(const struct settings *settings)
{
    struct buffer lines = {0};

    for (size_t i = 0; i < settings->layer_count; i++) {
        buffer_printf(&lines, "%s", i ? "[then]\n" : "");
        /* A later layer has no input of its own, and the algorithm is the whole chain's. */
        for (const struct field *field = layer_fields + (i > 0); field[1].name; field++) {
            const char *value = written_field(field, &settings->layers[i], settings);

            if (value)
                buffer_printf(&lines, "%s = %s\n", field->name, value);
        }
    }
    return buffer_finish(&lines);
}
