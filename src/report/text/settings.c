#include "report/text/settings.h"

#include "model/settings_text.h"
#include "report/text/labels.h"
#include "report/text/tables.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

enum { MOST_VALUES_LISTED = 4 };

enum part { OF_SETTINGS = -2, OF_PROCESS = -1 /* or a layer's number */ };

static void add_key(struct buffer *words, const struct run *run, const struct field *field,
                    int part)
{
    struct names values = {0};
    const char *last = NULL;

    for (size_t i = 0; i < run->point_count; i++) {
        const struct settings *settings = &run->points[i].settings;

        if (!point_has_shape(&run->points[i]) || part >= (int)settings->layer_count)
            continue;
        const void *record = part == OF_SETTINGS  ? (const void *)settings
                             : part == OF_PROCESS ? (const void *)&settings->process
                                                  : (const void *)&settings->layers[part];
        const char *value = written_field(field, record, settings);
        last = value ? value : last;
        if (value && values.count <= MOST_VALUES_LISTED)
            names_include(&values, value);
    }
    if (values.count) {
        buffer_separate(words, " ");
        buffer_printf(words, "%s=%s", field->name,
                      values.count > MOST_VALUES_LISTED
                          ? text_format("%s,...,%s", values.items[0], last)
                          : text_join(values.items, ","));
    }
    names_free(&values);
}

static const char *keys_in_force(const struct run *run, const struct field *field, const char *end,
                                 int part)
{
    struct buffer words = {0};

    for (; field->name && !text_equal(field->name, end); field++)
        add_key(&words, run, field, part);
    return buffer_finish(&words);
}

static const char *layer_words(const struct run *run, size_t layer)
{
    return keys_in_force(run, layer_fields, "algorithm", (int)layer);
}

static const char *settings_words(const struct run *run, const char *first, const char *end)
{
    return keys_in_force(run, field_find(settings_fields, first), end, OF_SETTINGS);
}

static const char *process_words(const struct run *run)
{
    return keys_in_force(run, process_fields, NULL, OF_PROCESS);
}

static const char *method_words(const struct run *run)
{
    static const char *const plain[] = {"replicates", "rounds",    "order",   "isolate",
                                        "seed",       "statistic", "baseline"};
    const struct method *method = &run->method;
    struct buffer words = {0};

    /* Of timings that others took, only how they are compared is ours to tell. */
    for (size_t i = run->provenance.source ? COUNT_OF(plain) - 2 : 0; i < COUNT_OF(plain); i++) {
        const char *value = field_text(field_find(method_fields, plain[i]), method);

        buffer_printf(&words, "%s=%s ", plain[i],
                      text_equal(value, "-1") || !value ? "auto" : value);
    }
    buffer_printf(&words, "threshold=%.6g%% confidence=%s", 100 * method->threshold,
                  label_confidence(run));
    if (method->replicates == COUNT_AUTO && !run->provenance.source)
        buffer_printf(&words, " precision=%.6g%% budget=%s", 100 * method->precision,
                      units_compact_time(method->budget));
    return buffer_finish(&words);
}

static void add_line(struct facts *lines, const char *label, const char *text)
{
    if (*text)
        APPEND(lines->items, lines->count, (struct fact){label, text});
}

void settings_describe(const struct run *run, struct facts *lines)
{
    const char *implementation = tables_common_implementation(run);

    add_line(lines, "platform",
             text_format("%s%s%s", label_platform(run),
                         implementation && *implementation ? ", using " : "",
                         implementation ? implementation : ""));
    for (size_t layer = 0; layer < LAYERS_MAX && *layer_words(run, layer); layer++)
        add_line(lines, layer ? "then" : "layer", layer_words(run, layer));
    if (*process_words(run))
        add_line(
            lines, "library",
            text_format("%s %s", process_words(run), settings_words(run, "direction", "data")));
    add_line(lines, "data", settings_words(run, "data", "warmup"));
    add_line(lines, "protocol", settings_words(run, "warmup", NULL));
    add_line(lines, "run", method_words(run));
}
