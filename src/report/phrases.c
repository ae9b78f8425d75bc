#include "report/phrases.h"

#include <math.h>

#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

enum { MOST_VALUES_LISTED = 4 };

static const char *with_interval(struct estimate estimate, double scale, int decimals,
                                 const char *unit)
{
    const char *value = text_format("%.*f%s", decimals, estimate.value / scale, unit);

    if (isnan(estimate.low))
        return isnan(estimate.value) ? "-" : value;
    if (estimate.high > 1e4 * estimate.value)
        return text_format("%s [unbounded]", value);
    return text_format("%s [%.*f, %.*f]", value, decimals, estimate.low / scale, decimals,
                       estimate.high / scale);
}

static int decimals_for(double value)
{
    return fabs(value) >= 1000 ? 0 : fabs(value) >= 100 ? 1 : fabs(value) >= 10 ? 2 : 3;
}

const char *phrase_time(struct estimate time)
{
    const struct unit *unit = units_for_time(time.value);

    return with_interval(time, unit->size, decimals_for(time.value / unit->size),
                         text_format(" %s", unit->name));
}

const char *phrase_ratio(struct estimate ratio)
{
    return with_interval(ratio, 1, ratio.value < 0.1 ? 5 : decimals_for(ratio.value), "");
}

const char *phrase_platform(const struct run *run)
{
    struct names platforms = {0};

    if (run->history.source)
        return text_format("timings from %s", run->history.source);
    for (size_t i = 0; i < run->point_count; i++) {
        const struct process *process = &run->points[i].settings.process;
        const char *library = facts_get(&run->machine, process->backend);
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

/* A field's value as an experiment file would write it; NULL where it has no bearing. */
static const char *as_written(const struct field *field, const void *record,
                              const struct settings *settings)
{
    const char *name = field->name, *text = field_text(field, record);

    if ((text_starts_with(name, "refresh_") && !settings->refresh) ||
        text_equal(name, "warmup_time") || (text_equal(name, "idle_mode") && settings->idle == 0) ||
        ((text_equal(name, "mode") || text_equal(name, "grad")) &&
         !text_equal(settings->process.backend, "torch") && !settings->grad &&
         settings->mode == MODE_EAGER))
        return NULL;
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
        const char *value = as_written(field, record, settings);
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
