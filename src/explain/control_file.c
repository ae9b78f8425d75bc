#include "explain/control_file.h"

#include <string.h>

#include "model/settings_text.h"
#include "util/mem.h"
#include "util/program.h"

#define CONTROL_FILE "control.exp"

const char *control_file_safe_text(const char *text)
{
    struct buffer safe = {0};

    for (text = text_printable(text); *text; text++)
        buffer_add(&safe, strchr("]#", *text) ? "_" : text, 1);
    return buffer_finish(&safe);
}

static const char *as_value(const struct fact *key)
{
    const char *value = text_printable(key->value), *quote = strchr(value, '"') ? "'" : "\"";

    if (key_find(key->name)->type != KEY_DATA || data_kind_of(key->value) != DATA_FILE)
        return value;
    return text_format("%s%s%s", quote, value, quote);
}

/* The file sets every key, and the run's report lists those that were set. */
static const char *every_key(const struct run *run)
{
    struct buffer names = {0};
    size_t layers = 1;

    for (size_t i = 0; i < run->point_count; i++)
        layers = MAX(layers, run->points[i].settings.layer_count);
    EACH_KEY (key) {
        buffer_printf(&names, "%s ", key->name);
        for (size_t layer = 2; key->home == HOME_LAYER && layer <= layers; layer++)
            buffer_printf(&names, "%zu.%s ", layer, key->name);
    }
    return buffer_finish(&names);
}

void control_file_describe(struct run *run)
{
    struct provenance *provenance = &run->provenance;
    struct buffer text = {0};
    const char *source = NULL;

    buffer_printf(&text,
                  "# A control experiment, written by convexp explain. It runs like any other.\n");
    EACH_KEY (key)
        if (key->home == HOME_METHOD && key_is_relevant(key, &run->method))
            buffer_printf(&text, "%s = %s\n", key->name, key_text(key, &run->method));
    for (const struct point *point = run->points; point < run->points + run->point_count; point++) {
        struct facts keys = {0};

        source = source ? source : point->settings.source.file;
        settings_as_keys(&point->settings, &keys);
        buffer_printf(&text, "\n[case %s]\n", point->axes[0]);
        for (const struct fact *key = keys.items; key < keys.items + keys.count; key++)
            buffer_printf(&text, "%s = %s\n", key->name, as_value(key));
        buffer_printf(&text, "%s", settings_layer_lines(&point->settings));
        facts_free(&keys);
    }
    provenance->path = CONTROL_FILE;
    provenance->text = buffer_finish(&text);
    provenance->given = every_key(run);
    provenance->command =
        source ? text_format("convexp " CONTROL_FILE " --code %s", program_quote(source))
               : "convexp " CONTROL_FILE;
}
