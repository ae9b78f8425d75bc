#include "report/phrases.h"

#include <math.h>

#include "model/written.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

enum { MOST_VALUES_LISTED = 4 };

const char *phrase_platform(const struct run *run)
{
    struct names platforms = {0};

    if (run->history.source)
        return text_format("timings from %s", run->history.source);
    for (size_t i = 0; i < run->point_count; i++) {
        const struct process *process = &run->points[i].settings.process;
        const char *library = facts_get(&run->machine, process_name(process));
        const char *device = facts_get(&run->machine, process->device);

        if (library && point_is_live(&run->points[i]))
            names_include(&platforms, text_format("%s on %s", library,
                                                  device            ? device
                                                  : process->device ? process->device
                                                                    : "?"));
    }
    const char *text = text_join(platforms.items, "; ");
    names_free(&platforms);
    return text;
}

const char *phrase_statistic(enum statistic statistic)
{
    return statistic == STATISTIC_FIRST ? "first sample" : statistic_names[statistic];
}

const char *phrase_ratio_name(const struct run *run)
{
    return text_format("ratio of %ss", phrase_statistic(run->method.statistic));
}

const char *phrase_confidence(const struct run *run)
{
    return text_format("%.6g%%", 100 * run->method.confidence);
}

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

const char *phrase_layer(const struct run *run, size_t layer)
{
    return keys_in_force(run, layer_fields, "algorithm", (int)layer);
}

const char *phrase_settings(const struct run *run, const char *first, const char *end)
{
    return keys_in_force(run, field_find(settings_fields, first), end, OF_SETTINGS);
}

const char *phrase_process(const struct run *run)
{
    return keys_in_force(run, process_fields, NULL, OF_PROCESS);
}

const char *phrase_method(const struct run *run)
{
    static const char *const plain[] = {"replicates", "rounds",    "order",   "isolate",
                                        "seed",       "statistic", "baseline"};
    const struct method *method = &run->method;
    struct buffer words = {0};

    /* Of timings that others took, only how they are compared is ours to tell. */
    for (size_t i = run->history.source ? COUNT_OF(plain) - 2 : 0; i < COUNT_OF(plain); i++) {
        const char *value = field_text(field_find(method_fields, plain[i]), method);

        buffer_printf(&words, "%s=%s ", plain[i],
                      text_equal(value, "-1") || !value ? "auto" : value);
    }
    buffer_printf(&words, "threshold=%.6g%% confidence=%s", 100 * method->threshold,
                  phrase_confidence(run));
    if (method->replicates == COUNT_AUTO && !run->history.source)
        buffer_printf(&words, " precision=%.6g%% budget=%s", 100 * method->precision,
                      units_compact_time(method->budget));
    return buffer_finish(&words);
}
