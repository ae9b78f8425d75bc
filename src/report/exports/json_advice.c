#include "report/exports/json_advice.h"

#include <stdlib.h>

#include "report/exports/json_values.h"
#include "report/text/breakdown.h"
#include "report/text/explanations.h"
#include "trials/remedies.h"
#include "util/text.h"

static json_t *point_or_null(int64_t point)
{
    return point == NO_POINT ? json_null() : json_integer(point);
}

static json_t *control_object(const struct control_result *control)
{
    json_t *object = json_object();

    json_put(object, "set", json_of_string(control->set));
    json_put(object, "tests", json_of_string(control->cause));
    json_put(object, "ratio", json_of_estimate(control->ratio));
    json_put(object, "uncontrolled", json_of_estimate(control->uncontrolled));
    json_put(object, "share", json_of_number(control->share));
    json_put(object, "outcome", json_of_string(outcome_names[control->outcome]));
    json_put(object, "run", json_of_string(control->directory));
    return object;
}

static void add_breakdown(json_t *object, struct breakdown breakdown)
{
    json_t *list = json_put_list(object, "kernels");

    for (const struct kernel_gap *gap = breakdown.gaps.items;
         gap < breakdown.gaps.items + breakdown.gaps.count; gap++)
        json_array_append_new(
            list, json_pack("{s:o, s:s, s:o, s:o}", "name", json_of_string(gap->use->name), "role",
                            kernel_role_names[gap->use->role], "seconds",
                            json_of_number(kernel_gap_excess(gap)), "share",
                            json_of_number(kernel_gap_excess(gap) / breakdown.seconds)));
    free(breakdown.gaps.items);
}

/* The JSON repeats an explanation for each of its named causes. */
static json_t *explanation_object(const struct run *run, const struct analysis *analysis,
                                  const struct explanation *explanation,
                                  const struct named_cause *named)
{
    json_t *object = json_object();
    struct names lines = {0};

    names_add(&lines, explanation->headline);
    explanation_lines(run, analysis, explanation, named, &lines);
    json_put(object, "point", json_integer(explanation->point));
    json_put(object, "baseline", point_or_null(explanation->baseline));
    json_put(object, "finding", json_of_string(explanation->finding));
    json_put(object, "cause", json_of_string(named->cause));
    json_put(object, "share", json_of_number(named->share));
    json_put(object, "vanished", json_boolean(explanation->vanished));
    json_put(object, "text", json_of_string(text_join(lines.items, " ")));
    names_free(&lines);
    json_t *ruled_out = json_put_list(object, "ruled_out"),
           *left_open = json_put_list(object, "left_open");
    for (size_t i = 0; i < explanation->unnamed_count; i++)
        json_array_append_new(explanation->unnamed[i].ruled_out ? ruled_out : left_open,
                              json_of_string(explanation->unnamed[i].cause));
    add_breakdown(object, breakdown_of(run, analysis, explanation));
    json_t *controls = json_put_list(object, "controls");
    for (size_t i = 0; i < explanation->control_count; i++)
        json_array_append_new(controls, control_object(&explanation->controls[i]));
    return object;
}

void json_add_explanations(json_t *root, const struct run *run, const struct analysis *analysis)
{
    json_t *list = json_put_list(root, "explanations");
    struct absence *absences;
    size_t absent = absences_find(run, analysis, &absences);

    for (size_t i = 0; i < run->explanation_count; i++)
        for (size_t j = 0; j < run->explanations[i].named_count; j++)
            json_array_append_new(list, explanation_object(run, analysis, &run->explanations[i],
                                                           &run->explanations[i].named[j]));
    list = json_put_list(root, "absences");
    for (size_t i = 0; i < absent; i++)
        json_array_append_new(list, json_pack("{s:I, s:o, s:o, s:o}", "point",
                                              (json_int_t)absences[i].point, "baseline",
                                              point_or_null(absences[i].baseline), "hidden",
                                              json_of_number(absences[i].hidden), "text",
                                              json_of_string(absences[i].text)));
    free(absences);
}

void json_add_remedies(json_t *root, const struct run *run)
{
    json_t *list = json_put_list(root, "remedies");

    for (const struct remedy *remedy = run->remedies; remedy < run->remedies + run->remedy_count;
         remedy++) {
        json_t *object = json_object();

        json_put(object, "point", json_integer(remedy->point));
        json_put(object, "set", json_of_string(remedy->set));
        json_put(object, "ratio", json_of_estimate(remedy->ratio));
        json_put(object, "verdict", json_of_string(remedy->verdict));
        json_put(object, "reason", json_of_string(remedy->reason));
        json_put(object, "confirmed", json_boolean(remedy->confirmed));
        json_put(object, "changes_result", json_boolean(remedy->changes_result));
        json_put(object, "change", json_of_number(remedy->change));
        json_put(object, "code",
                 json_of_string(remedy_code(remedy->set, &run->points[remedy->point].settings,
                                            &run->points[remedy->point].inspection)));
        json_array_append_new(list, object);
    }
}
