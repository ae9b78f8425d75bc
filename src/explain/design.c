#include "explain/design.h"

#include <math.h>
#include <string.h>

#include "model/settings_text.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

static const double LONGEST_VISIT_S = 0.03, LONGEST_WARMUP_S = 0.01, LONGEST_GPU_WARMUP_S = 0.2;
/* What flush = all costs a CPU, as far as planning needs to know. */
static const double SWEEP_S = 0.012, SWEEP_BUFFER_S = 0.1;
/* A run may stop once its ratios are known to this part of the difference. */
static const double PRECISION_SHARE = 0.08, FINEST_PRECISION = 0.002, COARSEST_PRECISION = 0.1;
enum {
    FEWEST_SAMPLES = 3,
    FEWEST_FIXED_REPLICATES = 5,
    ROUNDS_IN_A_WARM_PROCESS = 6,
    LEAST_TIMEOUT_S = 30
};

/* One case of the file. */
struct file_case {
    const char *name;
    struct settings settings; /* shares its layers */
    const struct side *side;
    double operation_s;
};

static size_t sides_of(const struct design *design)
{
    return design->subject->kind == CONTRAST_POINTS ? 2 : 1;
}

static bool is_warm(const struct design *design)
{
    return design->arms[0]->warm_process;
}

static bool sweeps(const struct file_case *entry)
{
    return entry->settings.flush == FLUSH_ALL && !entry->side->gpu;
}

static double sample_cost(const struct file_case *entry)
{
    const struct settings *settings = &entry->settings;
    double refreshing = settings->refresh
                            ? fmax(entry->side->evidence.refresh_gap, 0) / (double)settings->refresh
                            : 0;

    return entry->operation_s * (double)settings->ops_per_iter + settings->idle + refreshing +
           (sweeps(entry) ? SWEEP_S : 0);
}

/* All cases keep equal counts, cut to what the slowest can afford, unless they are the subject. */
static void shorten_visits(const struct subject *subject, struct file_case *entries, size_t count)
{
    const struct settings *own = subject->own.settings, *other = subject->other.settings;
    double sample_s = 0, operation_s = 0;

    for (size_t i = 0; i < count; i++) {
        sample_s = fmax(sample_s, sample_cost(&entries[i]));
        operation_s = fmax(operation_s, entries[i].operation_s);
    }
    double samples =
        fmax(LONGEST_VISIT_S / sample_s, sample_s < LONGEST_VISIT_S ? FEWEST_SAMPLES : 1);
    double warmups =
        fmax((subject->own.gpu ? LONGEST_GPU_WARMUP_S : LONGEST_WARMUP_S) / operation_s, 1);
    for (struct file_case *entry = entries; entry < entries + count; entry++) {
        struct settings *settings = &entry->settings;

        if (subject->kind <= CONTRAST_PARTS && subject->statistic != STATISTIC_MEAN &&
            own->iterations == other->iterations && own->refresh <= 1 && other->refresh <= 1)
            settings->iterations = subject->statistic == STATISTIC_FIRST
                                       ? 1
                                       : (int64_t)fmin((double)settings->iterations, samples);
        if (own->warmup == other->warmup)
            settings->warmup = (int64_t)fmin((double)settings->warmup, warmups);
    }
}

/* A heading and a title end at these, whatever surrounds them. */
static const char *plain_name(const char *name)
{
    struct buffer plain = {0};

    for (name = text_printable(name); *name; name++)
        buffer_add(&plain, strchr("]#", *name) ? "_" : name, 1);
    return buffer_finish(&plain);
}

/* The baseline of each pair comes first. The caller frees. */
static struct file_case *list_entries(const struct design *design)
{
    const struct subject *subject = design->subject;
    size_t sides = sides_of(design), count = design->count * sides;
    struct file_case *entries = NEW(struct file_case, count);
    bool alike = plain_name(subject->own.label) == plain_name(subject->other.label);

    for (size_t i = 0; i < count; i++) {
        const struct attempt *arm = design->arms[i / sides];
        bool own = i % sides == sides - 1;
        const struct side *side = own ? &subject->own : &subject->other;
        const char *name =
            sides == 1 ? "" : text_format("%s%s, ", side->label, alike && own ? " again" : "");

        entries[i] = (struct file_case){
            plain_name(text_format("%s%s%s", name, arm->set ? "with " : "",
                                   arm->set ? arm->set : "as it was")),
            own ? arm->own : arm->other, side,
            arm->purpose == PURPOSE_SHRINK_WORK ? fmin(side->evidence.time, subject->difference)
            : arm->slowdown > 1
                ? arm->slowdown * subject_slow(subject)->evidence.time / (double)sides
                : side->evidence.time};
    }
    shorten_visits(subject, entries, count);
    return entries;
}

double design_cost(const struct design *design)
{
    struct file_case *entries = list_entries(design);
    bool isolated = design->subject->isolated && !is_warm(design);
    double visits = design->subject->kind == CONTRAST_PARTS ? 2 : 1, cost = 0;
    struct names workers = {0};

    for (const struct file_case *entry = entries;
         entry < entries + design->count * sides_of(design); entry++) {
        const struct settings *settings = &entry->settings;
        size_t known = workers.count;

        /* Compiled code is made again for each layer and layout. */
        names_include(&workers,
                      text_format("%s %s",
                                  fields_identity(key_fields(HOME_PROCESS), &settings->process),
                                  settings->mode == MODE_COMPILE
                                      ? text_format("%s %s", settings_layer_lines(settings),
                                                    settings->algorithm)
                                      : ""));
        if ((isolated || workers.count > known) &&
            text_equal(settings->process.backend, entry->side->settings->process.backend))
            cost += entry->side->evidence.per_process;
        cost += sweeps(entry) ? SWEEP_BUFFER_S / (isolated ? 1 : (double)sides_of(design)) : 0;
        cost += (is_warm(design) ? ROUNDS_IN_A_WARM_PROCESS : 1) * visits *
                (entry->side->evidence.per_visit +
                 fmax((double)settings->warmup * entry->operation_s, settings->warmup_time) +
                 (double)settings->iterations * sample_cost(entry));
    }
    names_free(&workers);
    free(entries);
    return cost;
}

static void add_run_keys(struct buffer *text, const struct design *design,
                         const struct method *method, double budget_s)
{
    static const char *const baselines[] = {[CONTRAST_POINTS] = "pairs",
                                            [CONTRAST_PARTS] = "parts",
                                            [CONTRAST_REFRESH] = "none",
                                            [CONTRAST_FIRST] = "none"};
    const struct subject *subject = design->subject;
    bool fixed = method->replicates != COUNT_AUTO;

    buffer_printf(text,
                  "baseline = %s\nstatistic = %s\nisolate = %s\nthreshold = %.6g%%\nconfidence = "
                  "%.6g%%\nseed = %lld\n",
                  baselines[subject->kind], statistic_names[subject->statistic],
                  subject->isolated && !is_warm(design) ? "yes" : "no", 100 * method->threshold,
                  100 * method->confidence, (long long)method->seed);
    if (fixed)
        buffer_printf(text, "replicates = %lld\n",
                      (long long)MAX(method->replicates, FEWEST_FIXED_REPLICATES));
    else
        buffer_printf(text, "budget = %.0fms\nprecision = %.2f%%\n", 1000 * budget_s,
                      100 * CLAMP(PRECISION_SHARE * subject_size(subject), FINEST_PRECISION,
                                  COARSEST_PRECISION));
    if (fixed || is_warm(design))
        buffer_printf(text, "rounds = %lld\n",
                      (long long)(is_warm(design) ? ROUNDS_IN_A_WARM_PROCESS : method->rounds));
    buffer_printf(
        text, "timeout = %s\n",
        units_compact_time(fixed ? method->timeout
                                 : fmin(method->timeout, fmax(ceil(budget_s), LEAST_TIMEOUT_S))));
}

/* A path starts at the file that holds it, and this file lies elsewhere than the first. */
static const char *as_value(const struct fact *key)
{
    if ((!text_equal(key->name, "data") && !text_equal(key->name, "weights")) ||
        source_named(key->value) != SOURCE_FILE)
        return text_printable(key->value);
    char *whole = realpath(key->value, NULL);
    const char *path = text_printable(whole ? whole : key->value),
               *quote = strchr(path, '"') ? "'" : "\"";
    free(whole);
    return text_format("%s%s%s", quote, path, quote);
}

static bool is_common(const struct facts *keys, size_t count, const struct fact *key)
{
    for (size_t i = 0; i < count; i++)
        if (!text_equal(facts_get(&keys[i], key->name), key->value))
            return false;
    return true;
}

static void add_keys(struct buffer *text, const struct facts *keys, size_t count, size_t entry,
                     bool common)
{
    for (const struct fact *key = keys[entry].items; key < keys[entry].items + keys[entry].count;
         key++)
        if (is_common(keys, count, key) == common)
            buffer_printf(text, "%s = %s\n", key->name, as_value(key));
}

const char *design_text(const struct design *design, const struct method *method, double budget_s)
{
    size_t count = design->count * sides_of(design);
    struct file_case *entries = list_entries(design);
    struct facts *keys = NEW(struct facts, count);
    struct buffer text = {0};

    for (size_t i = 0; i < count; i++)
        settings_as_keys(&entries[i].settings, &keys[i]);
    buffer_printf(&text,
                  "# A control experiment, written by convexp explain. It runs like any "
                  "other.\ntitle = A control for: %s\n",
                  plain_name(text_format("%s against %s", design->subject->own.label,
                                         design->subject->other.label)));
    add_run_keys(&text, design, method, budget_s);
    buffer_printf(&text, "\n");
    add_keys(&text, keys, count, 0, true);
    for (size_t i = 0; i < count; i++) {
        buffer_printf(&text, "\n[case %s]\n", entries[i].name);
        add_keys(&text, keys, count, i, false);
        buffer_printf(&text, "%s", settings_layer_lines(&entries[i].settings));
    }
    for (size_t i = 0; i < count; i++)
        facts_free(&keys[i]);
    free(keys);
    free(entries);
    return buffer_finish(&text);
}

struct contrast design_contrast(const struct design *design, size_t arm, const struct run *run)
{
    enum contrast_kind kind = design->subject->kind;
    size_t stride = run->point_count / design->count;

    return (struct contrast){run, kind, arm * stride + (kind == CONTRAST_POINTS), is_warm(design)};
}
