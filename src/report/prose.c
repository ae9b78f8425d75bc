#include "report/prose.h"

#include <math.h>

#include "report/phrases.h"
#include "report/tables.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

enum { FEWEST_FOR_A_VERDICT = 5, MOST_VERDICTS_TOLD = 8 };

static void add_line(struct facts *lines, const char *label, const char *text)
{
    if (*text)
        APPEND(lines->items, lines->count, (struct fact){label, text});
}

void prose_settings(const struct run *run, struct facts *lines)
{
    const char *implementation = tables_common_implementation(run);

    add_line(lines, "platform",
             text_format("%s%s%s", phrase_platform(run),
                         implementation && *implementation ? ", using " : "",
                         implementation ? implementation : ""));
    for (size_t layer = 0; layer < LAYERS_MAX && *phrase_layer(run, layer); layer++)
        add_line(lines, layer ? "then" : "layer", phrase_layer(run, layer));
    if (*phrase_process(run))
        add_line(
            lines, "library",
            text_format("%s %s", phrase_process(run), phrase_settings(run, "direction", "data")));
    add_line(lines, "data", phrase_settings(run, "data", "warmup"));
    add_line(lines, "protocol", phrase_settings(run, "warmup", NULL));
    add_line(lines, "run", phrase_method(run));
}

static const char *describe_basis(const struct run *run, const struct analysis *analysis)
{
    static const char *const endings[] = {[ENDING_UNFINISHED] = ", and was cut short",
                                          [ENDING_COUNT] = "",
                                          [ENDING_LIMIT] = "",
                                          [ENDING_PRECISION] = ", and reached its precision",
                                          [ENDING_BUDGET] = ", which is what its budget allowed"};
    struct buffer text = {0};

    bool lone = run->history.source && run->history.finished_replicates == 1;

    if (!run->history.source && !run->history.shard)
        buffer_printf(&text, "The run made %s of %s in %s%s. ",
                      units_count((double)run->history.finished_replicates, "replicate"),
                      units_count((double)run->method.rounds, "round"),
                      units_time(run->history.elapsed), endings[run->history.ending]);
    buffer_printf(&text, "Brackets are %s intervals %s", phrase_confidence(run),
                  !lone ? "across replicates"
                  : run->visit_count
                      ? "that allow for autocorrelation but cannot see variation between processes"
                      : "from summaries only, which cannot see variation between processes");
    if (analysis->comparison_count > 1)
        buffer_printf(&text, ", and those of the %zu ratios hold together",
                      analysis->comparison_count);
    buffer_printf(&text, ". An absolute time describes this run on this machine: a rerun can fall "
                         "outside its interval.");
    return buffer_finish(&text);
}

static void add_outlook(const struct run *run, const struct analysis *analysis,
                        struct names *paragraphs)
{
    double fewest = INFINITY;
    size_t count = 0;

    for (size_t i = 0; i < analysis->comparison_count; i++) {
        double needed = analysis->comparisons[i].replicates_needed;

        count += !isnan(needed);
        fewest = fmin(fewest, needed);
    }
    double each_s = run->history.elapsed / (double)run->history.finished_replicates;
    if (!count && analysis->comparison_count && run->history.ending == ENDING_BUDGET &&
        run->history.finished_replicates == 1)
        names_add(paragraphs,
                  text_format("The budget held one replicate, which can give no verdict. Even "
                              "a large difference needs about %d: set budget = %.0fs.",
                              FEWEST_FOR_A_VERDICT, ceil((FEWEST_FOR_A_VERDICT + 1) * each_s)));
    if (!count)
        return;
    names_add(
        paragraphs,
        text_format("%s inconclusive. If the estimates hold, %s would take about %s (%s).",
                    count == 1 ? "One comparison is" : text_format("%zu comparisons are", count),
                    count == 1 ? "a verdict" : "the next verdict", units_count(fewest, "replicate"),
                    units_time(fewest * each_s)));
}

void prose_basis(const struct run *run, const struct analysis *analysis, struct names *paragraphs)
{
    names_add(paragraphs, describe_basis(run, analysis));
    add_outlook(run, analysis, paragraphs);
}

static const char *verdict_sentence(const char *own, const char *other, struct estimate ratio,
                                    enum verdict verdict)
{
    switch (verdict) {
    case VERDICT_SLOWER:
    case VERDICT_FASTER:
        return text_format("%s is %s than %s", own, estimate_as_change(ratio), other);
    case VERDICT_SAME:
        return text_format("%s takes the same time as %s: the ratio is %s", own, other,
                           estimate_as_ratio(ratio));
    case VERDICT_INVALID:
        return text_format(
            "%s cannot be compared with %s, since a timer did not wait for the device", own, other);
    default:
        return text_format("%s against %s is inconclusive: the ratio is %s", own, other,
                           estimate_as_ratio(ratio));
    }
}

const char *prose_network(const struct run *run, const struct network *network)
{
    const char *setting = run_describe(run, network->points[0], run_axis(run, "shape"));

    return text_format(
        "%s%s%s layers take %s in all, each counted as often as it occurs.%s",
        *setting ? "With " : "", setting, *setting ? ", the" : "The", units_time(network->time),
        network->listed > network->point_count ? text_format(" That leaves out %zu without a time.",
                                                             network->listed - network->point_count)
                                               : "");
}

const char *prose_network_comparison(const struct run *run, const struct analysis *analysis,
                                     const struct network_comparison *comparison)
{
    const struct network *own = &analysis->networks[comparison->network];

    return text_format(
        "Over %s, %s.",
        comparison->layers == own->listed ? "the whole network"
                                          : text_format("the %zu of %zu layers that both measured",
                                                        comparison->layers, own->listed),
        verdict_sentence(network_label(run, own),
                         network_label(run, &analysis->networks[comparison->baseline]),
                         comparison->ratio, comparison->verdict));
}

static double weight_of(const struct comparison *comparison)
{
    bool differs = comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER;

    return differs ? fabs(log(comparison->ratio.value)) : 0;
}

static int weightiest_first(const void *left, const void *right)
{
    const struct comparison *a = left, *b = right;

    return weight_of(a) != weight_of(b)
               ? (weight_of(a) < weight_of(b)) - (weight_of(a) > weight_of(b))
               : (a->pair.point > b->pair.point) - (a->pair.point < b->pair.point);
}

static const char *count_verdicts(const struct analysis *analysis)
{
    static const enum verdict order[] = {VERDICT_SLOWER, VERDICT_FASTER, VERDICT_SAME,
                                         VERDICT_INCONCLUSIVE, VERDICT_INVALID};
    struct buffer counts = {0};

    for (size_t i = 0; i < COUNT_OF(order); i++) {
        size_t count = 0;

        for (size_t j = 0; j < analysis->comparison_count; j++)
            count += analysis->comparisons[j].verdict == order[i];
        if (count) {
            buffer_separate(&counts, ", ");
            buffer_printf(&counts, "%zu %s", count, verdict_names[order[i]]);
        }
    }
    return text_format("Of %zu comparisons: %s.", analysis->comparison_count,
                       buffer_finish(&counts));
}

void prose_verdicts(const struct run *run, const struct analysis *analysis, struct names *sentences)
{
    struct comparison *sorted =
        mem_copy(analysis->comparisons, analysis->comparison_count, sizeof *sorted);
    bool many = analysis->comparison_count > MOST_VERDICTS_TOLD;

    for (size_t i = 0; i < MIN(analysis->refresh_cost_count, MOST_VERDICTS_TOLD); i++)
        names_add(sentences, analysis->refresh_costs[i].text);
    for (size_t i = 0; i < MIN(analysis->network_comparison_count, MOST_VERDICTS_TOLD); i++)
        names_add(sentences,
                  prose_network_comparison(run, analysis, &analysis->network_comparisons[i]));
    if (many)
        names_add(sentences, count_verdicts(analysis));
    qsort(sorted, analysis->comparison_count, sizeof *sorted, weightiest_first);
    for (const struct comparison *comparison = sorted;
         comparison < sorted + MIN(analysis->comparison_count, MOST_VERDICTS_TOLD); comparison++)
        if (!many || weight_of(comparison) > 0)
            names_add(sentences,
                      text_format(
                          "%s%s%s.",
                          verdict_sentence(run_label(run, (size_t)comparison->pair.point),
                                           comparison->pair.parts
                                               ? "its layers alone"
                                               : run_label(run, (size_t)comparison->pair.baseline),
                                           comparison->ratio, comparison->verdict),
                          comparison->note ? ". Note that " : "",
                          comparison->note ? comparison->note : ""));
    if (!sentences->count)
        names_add(sentences, "Nothing was compared.");
    free(sorted);
}
