/* The JSON that convexp(1) documents. Scripts depend on every name here. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "report/answers.h"
#include "report/report.h"
#include "util/text.h"

enum { JSON_FORMAT = 1 };

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *count(double value)
{
    return fabs(value) < 0x1p63 ? json_integer((json_int_t)value) : number(value);
}

static json_t *string(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();

    return value ? value : json_string(text_printable(text));
}

static void set(json_t *object, const char *name, json_t *value)
{
    json_object_set_new(object, text_printable(name), value);
}

static json_t *estimate(struct estimate estimate)
{
    if (isnan(estimate.value))
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "value", number(estimate.value), "low",
                     number(estimate.low), "high", number(estimate.high));
}

static json_t *axes(const struct run *run, size_t point, int except)
{
    json_t *object = json_object();

    for (size_t i = 0; i < run->axes.count; i++)
        if ((int)i != except && run->points[point].axes[i])
            set(object, run->axes.items[i], string(run->points[point].axes[i]));
    return object;
}

static json_t *chosen_count(int64_t value)
{
    return value == COUNT_AUTO ? json_null() : json_integer(value);
}

static void add_plan(json_t *object, const struct point *point)
{
    const struct settings *settings = &point->settings;
    bool shaped = point_has_shape(point);
    struct dims shape = shaped ? settings_result_shape(settings) : (struct dims){0};
    json_t *sizes = shaped ? json_array() : json_null();

    for (int i = 0; i < shape.count; i++)
        json_array_append_new(sizes, json_integer(shape.at[i]));
    set(object, "backend", string(settings->process.backend));
    set(object, "device", string(settings->process.device));
    set(object, "implementation", string(point->implementation));
    set(object, "output",
        string(shaped ? field_text(field_find(settings_fields, "output"), settings) : NULL));
    set(object, "output_shape", sizes);
    set(object, "flops", count(shaped ? settings_flops(settings) : NAN));
    set(object, "warmup",
        chosen_count(shaped && settings->warmup_time == 0 ? settings->warmup : COUNT_AUTO));
    set(object, "iterations", chosen_count(shaped ? settings->iterations : COUNT_AUTO));
}

static json_t *point_object(const struct run *run, size_t index, const struct summary *summary)
{
    const struct point *point = &run->points[index];
    json_t *object =
        json_pack("{s:I, s:o, s:s, s:o}", "id", (json_int_t)index, "axes", axes(run, index, -1),
                  "status", status_names[point->status], "reason", string(point->reason));

    add_plan(object, point);
    set(object, "max_error", number(point->max_error));
    set(object, "samples", count((double)summary->samples));
    set(object, "replicates", count((double)summary->replicates));
    bool sampled = !isnan(summary->min);
    set(object, "outliers", count(sampled ? (double)summary->outliers : NAN));
    set(object, "outliers_esd", count(sampled ? (double)summary->outliers_esd : NAN));
    set(object, "outliers_tukey", count(sampled ? (double)summary->outliers_tukey : NAN));
    set(object, "median", estimate(summary->median));
    set(object, "mean", estimate(summary->mean));
    set(object, "first", estimate(summary->first));
    set(object, "first_call", estimate(summary->first_call));
    set(object, "sd", number(summary->sd));
    set(object, "min", number(summary->min));
    set(object, "max", number(summary->max));
    set(object, "setup", number(summary->setup));
    set(object, "clock_mhz", number(summary->clock_mhz));
    set(object, "temperature_c", number(summary->temperature_c));
    set(object, "power_w", number(summary->power_w));
    return object;
}

static json_t *comparison_object(const struct run *run, const struct comparison *comparison)
{
    const struct pair *pair = &comparison->pair;
    json_t *object = json_object(), *parts = pair->parts ? json_array() : json_null();

    for (int64_t i = 0; i < pair->parts; i++)
        json_array_append_new(parts, json_integer(pair->baseline + i));
    set(object, "point", json_integer(pair->point));
    set(object, "baseline", pair->parts ? json_null() : json_integer(pair->baseline));
    set(object, "parts", parts);
    set(object, "statistic", string(statistic_names[run->method.statistic]));
    set(object, "ratio", estimate(comparison->ratio));
    set(object, "verdict", string(verdict_names[comparison->verdict]));
    set(object, "note", string(comparison->note));
    set(object, "replicates_needed", count(comparison->replicates_needed));
    return object;
}

static json_t *refresh_object(const struct run *run, const struct refresh_cost *cost)
{
    json_t *object = json_object(), *by_age = json_array();

    for (size_t i = 0; i < cost->ages; i++)
        json_array_append_new(by_age, estimate(cost->by_age[i]));
    set(object, "axes", axes(run, cost->points[0], run_axis(run, "refresh")));
    set(object, "ratio", estimate(cost->ratio));
    set(object, "seconds", estimate(cost->seconds));
    set(object, "verdict", string(verdict_names[cost->verdict]));
    set(object, "by_age", by_age);
    set(object, "text", string(cost->text));
    return object;
}

static json_t *finding_object(const struct finding *finding)
{
    json_t *points = json_array();

    for (size_t i = 0; i < finding->point_count; i++)
        json_array_append_new(points, json_integer((json_int_t)finding->points[i]));
    return json_pack("{s:s, s:o, s:I, s:o, s:o, s:o}", "kind", finding_names[finding->kind],
                     "points", points, "strongest", (json_int_t)finding->lead, "effect",
                     number(finding->effect), "at", count(finding->at), "text",
                     string(finding->text));
}

static json_t *new_list(json_t *root, const char *name)
{
    json_t *list = json_array();

    set(root, name, list);
    return list;
}

static json_t *point_or_null(int64_t point)
{
    return point == NO_POINT ? json_null() : json_integer(point);
}

static json_t *explanation_object(const struct answer *answer,
                                  const struct explanation *explanation)
{
    const struct question *question = answer->question;
    json_t *object = json_object();
    struct names lines = {0};

    names_add(&lines, question->headline);
    answer_lines(answer, explanation, &lines);
    set(object, "point", json_integer(question->point));
    set(object, "baseline", point_or_null(question->baseline));
    set(object, "finding", string(question->finding));
    set(object, "cause", string(cause_names[explanation->cause]));
    set(object, "share", number(explanation->share));
    set(object, "vanished", json_boolean(question->vanished));
    set(object, "text", string(text_join(lines.items, " ")));
    names_free(&lines);
    json_t *controls = new_list(object, "controls");
    for (size_t i = 0; i < answer->control_count; i++) {
        const struct control *control = &answer->controls[i];

        json_array_append_new(
            controls,
            json_pack("{s:o, s:s, s:o, s:o, s:o, s:s, s:o}", "set", string(control->set), "tests",
                      cause_names[control->cause], "ratio", estimate(control->ratio),
                      "uncontrolled", estimate(control->uncontrolled), "share",
                      number(control->share), "outcome", outcome_names[control->outcome], "run",
                      string(control->directory)));
    }
    return object;
}

static void add_answers(json_t *root, const struct run *run, const struct analysis *analysis)
{
    json_t *list = new_list(root, "explanations");
    struct absence *absences;
    size_t absent = absences_find(run, analysis, &absences);

    for (struct answer answer = {0}; answer_next(&run->inquiry, &answer);)
        for (size_t i = 0; i < answer.explanation_count; i++)
            json_array_append_new(list, explanation_object(&answer, &answer.explanations[i]));
    list = new_list(root, "absences");
    for (size_t i = 0; i < absent; i++)
        json_array_append_new(
            list, json_pack("{s:I, s:o, s:o, s:o}", "point", (json_int_t)absences[i].point,
                            "baseline", point_or_null(absences[i].baseline), "hidden",
                            number(absences[i].hidden), "text", string(absences[i].text)));
    free(absences);
}

void report_json(FILE *out, const struct run *run, const struct analysis *analysis)
{
    json_t *root = json_object(), *machine = json_object(), *list;

    for (size_t i = 0; i < run->machine.count; i++)
        set(machine, run->machine.items[i].name, string(run->machine.items[i].value));
    set(root, "format", json_integer(JSON_FORMAT));
    set(root, "title", string(run->method.title));
    set(root, "complete", json_boolean(run->history.ending != ENDING_UNFINISHED));
    set(root, "machine", machine);
    set(root, "started", string(run->history.started));
    set(root, "elapsed",
        number(run->history.started && !run->history.source ? run->history.elapsed : NAN));
    set(root, "ending", string(ending_names[run->history.ending]));
    set(root, "rounds", chosen_count(run->method.rounds));
    set(root, "threshold", number(run->method.threshold));
    set(root, "confidence", number(run->method.confidence));

    list = new_list(root, "points");
    for (size_t i = 0; i < run->point_count; i++)
        json_array_append_new(list, point_object(run, i, &analysis->summaries[i]));
    list = new_list(root, "comparisons");
    for (size_t i = 0; i < analysis->comparison_count; i++)
        json_array_append_new(list, comparison_object(run, &analysis->comparisons[i]));
    list = new_list(root, "refresh_costs");
    for (size_t i = 0; i < analysis->refresh_cost_count; i++)
        json_array_append_new(list, refresh_object(run, &analysis->refresh_costs[i]));
    list = new_list(root, "findings");
    for (size_t i = 0; i < analysis->finding_count; i++)
        json_array_append_new(list, finding_object(&analysis->findings[i]));
    add_answers(root, run, analysis);
    list = new_list(root, "warnings");
    for (size_t i = 0; i < analysis->warnings.count; i++)
        json_array_append_new(list, string(analysis->warnings.items[i]));

    json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    fputc('\n', out);
    json_decref(root);
}
