#include "report/text/explanations.h"

#include <math.h>

#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

bool answer_next(const struct inquiry *inquiry, struct answer *answer)
{
    int64_t number = answer->question ? answer->question - inquiry->questions + 1 : 0;
    size_t explanation =
        answer->explanations
            ? (size_t)(answer->explanations - inquiry->explanations) + answer->explanation_count
            : 0;
    size_t control = answer->controls
                         ? (size_t)(answer->controls - inquiry->controls) + answer->control_count
                         : 0;

    if ((size_t)number >= inquiry->question_count)
        return false;
    *answer = (struct answer){&inquiry->questions[number],
                              inquiry->explanations ? inquiry->explanations + explanation : NULL, 0,
                              inquiry->controls ? inquiry->controls + control : NULL};
    while (inquiry->explanations && explanation < inquiry->explanation_count &&
           inquiry->explanations[explanation++].question == number)
        answer->explanation_count++;
    while (inquiry->controls && control < inquiry->control_count &&
           inquiry->controls[control++].question == number)
        answer->control_count++;
    return true;
}

void answer_lines(const struct answer *answer, const struct explanation *only, struct names *lines)
{
    const struct explanation *first = only ? only : answer->explanations;
    size_t count = only ? 1 : answer->explanation_count;

    for (size_t i = 0; i < count; i++)
        names_add(lines, first[i].text);
    names_split(lines, answer->question->remarks ? answer->question->remarks : "", '\n');
    for (size_t i = 0; i < count; i++)
        if (first[i].advice)
            names_add(lines, text_format("%s: %s", i ? "And" : "Try", first[i].advice));
}

static bool is_absent(enum verdict verdict)
{
    return verdict == VERDICT_SAME || verdict == VERDICT_INCONCLUSIVE;
}

static struct absence absence_of(int64_t point, int64_t baseline, const char *what,
                                 struct estimate ratio)
{
    double hidden = fmax(ratio.high - 1, 1 - ratio.low);

    return (struct absence){
        point, baseline, hidden,
        isnan(hidden) ? text_format("%s: there are too few replicates to tell.", what)
                      : text_format("%s: a difference does not reproduce here. The ratio is %s, so "
                                    "one of up to %s could have hidden.",
                                    what, estimate_as_ratio(ratio), units_percent(hidden))};
}

size_t absences_find(const struct run *run, const struct analysis *analysis,
                     struct absence **absences)
{
    size_t count = 0;

    *absences = NULL;
    for (size_t i = 0; run->state.explained && i < analysis->refresh_cost_count; i++) {
        const struct refresh_cost *cost = &analysis->refresh_costs[i];
        const char *setting = run_describe(run, cost->points[0], run_axis(run, "refresh"));

        if (is_absent(cost->verdict))
            APPEND(*absences, count,
                   absence_of((int64_t)cost->points[0], NO_POINT,
                              text_format("The call after a refresh%s%s", *setting ? ", at " : "",
                                          setting),
                              cost->ratio));
    }
    for (size_t i = 0; run->state.explained && i < analysis->comparison_count; i++) {
        const struct comparison *comparison = &analysis->comparisons[i];
        const struct pair *pair = &comparison->pair;

        if (is_absent(comparison->verdict))
            APPEND(*absences, count,
                   absence_of(pair->point, pair->parts ? NO_POINT : pair->baseline,
                              text_format("%s against %s", run_label(run, (size_t)pair->point),
                                          pair->parts ? "its layers alone"
                                                      : run_label(run, (size_t)pair->baseline)),
                              comparison->ratio));
    }
    return count;
}
