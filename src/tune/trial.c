#include "tune/trial.h"

#include <math.h>

#include "analyze/analyze.h"
#include "model/settings_text.h"
#include "plan/survey.h"
#include "tune/candidates.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/text.h"

void trial_enter(struct subject *subject, const char *set)
{
    for (size_t i = subject->next; i < subject->tried_count; i++)
        if (text_equal(subject->tried[i].set, set))
            return;
    APPEND(subject->tried, subject->tried_count,
           (struct remedy){.set = set,
                           .ratio = estimate_unknown(),
                           .changes_result = remedy_is_lossy(set),
                           .change = NAN});
}

/* In a network, a layer to which a part of the remedy does not apply keeps that part as it is. */
static void add_point(const struct tuning *tuning, struct run *run, size_t index, const char *set)
{
    const struct point *original = &tuning->experiment->points[index];
    size_t axes = tuning->experiment->axes.count;
    struct point point = point_copy(original, axes);
    struct names words = {0}, candidates = {0};

    point.axes = mem_resize(point.axes, axes + 1, sizeof *point.axes);
    point.axes[axes] = text_intern(set ? set : NO_REMEDY);
    point.threads_are_set = true;
    point.inspection = (struct inspection){0};
    candidates_list(original, tuning->cores, &candidates);
    names_split(&words, set ? set : "", ' ');
    for (size_t i = 0; i < words.count; i++)
        if (text_find(candidates.items, words.items[i]) >= 0)
            settings_apply(&point.settings, words.items[i]);
    struct error why;
    if (settings_check(&point.settings, &why) != CX_OK)
        point_reject(&point, CX_EUNSUPPORTED, &why);
    APPEND(run->points, run->point_count, point);
    names_free(&words);
    names_free(&candidates);
}

/* Each of a subject's points is followed by its copies under the remedies. */
static void build(const struct tuning *tuning, struct run *run)
{
    const struct run *experiment = tuning->experiment;

    run->provenance = experiment->provenance;
    for (size_t i = 0; i < experiment->machine.count; i++)
        facts_set(&run->machine, experiment->machine.items[i].name,
                  experiment->machine.items[i].value);
    for (size_t i = 0; i < experiment->axes.count; i++)
        names_add(&run->axes, experiment->axes.items[i]);
    names_add(&run->axes, REMEDY_AXIS);
    for (struct subject *subject = tuning->subjects;
         subject < tuning->subjects + tuning->subject_count; subject++) {
        for (size_t i = 0; i < subject->tried_count; i++)
            subject->tried[i].point = (int64_t)run->point_count;
        for (size_t i = 0; i < subject->point_count; i++) {
            int64_t baseline = (int64_t)run->point_count;

            add_point(tuning, run, subject->points[i], NULL);
            for (size_t k = subject->next; k < subject->tried_count; k++) {
                APPEND(run->pairs, run->pair_count,
                       (struct pair){.point = (int64_t)run->point_count, .baseline = baseline});
                add_point(tuning, run, subject->points[i], subject->tried[k].set);
            }
        }
    }
}

static void read_ratio(const struct analysis *analysis, const struct run *run, size_t point,
                       struct remedy *remedy)
{
    for (size_t i = 0; !run->points[point].repeats && i < analysis->comparison_count; i++) {
        if (analysis->comparisons[i].pair.point == (int64_t)point) {
            remedy->ratio = analysis->comparisons[i].ratio;
            remedy->verdict = verdict_names[analysis->comparisons[i].verdict];
        }
    }
    for (size_t i = 0; i < analysis->network_comparison_count; i++) {
        const struct network_comparison *comparison = &analysis->network_comparisons[i];
        int axis = run_axis(run, "shape");

        if (run_slice(run, analysis->networks[comparison->network].points[0], axis) ==
            run_slice(run, point, axis)) {
            remedy->ratio = comparison->ratio;
            remedy->verdict = verdict_names[comparison->verdict];
        }
    }
}

/* In the run, each point under this remedy stands `offset` places after the same point unchanged.
 */
static void read_remedy(const struct run *run, const struct analysis *analysis,
                        const struct subject *subject, size_t offset, struct remedy *remedy)
{
    size_t first = (size_t)remedy->point, stride = 1 + subject->tried_count - subject->next;

    for (size_t baseline = first; baseline < first + stride * subject->point_count;
         baseline += stride) {
        const struct point *plain = &run->points[baseline], *changed = plain + offset;
        struct agreement agreement = inspection_compare(&changed->inspection, &plain->inspection);

        if (point_was_measured(plain) && changed->status != STATUS_OK)
            remedy->reason = changed->reason ? changed->reason : "it did not run";
        remedy->change =
            fmax(remedy->change,
                 settings_call_code(&plain->settings) ? agreement.distance : changed->max_error);
        remedy->changes_result |= agreement.likeness >= RESULTS_DIFFERENT;
    }
    if (!remedy->reason)
        read_ratio(analysis, run, first + offset, remedy);
    if (!remedy->verdict && !remedy->reason)
        remedy->reason = run->points[first].reason ? run->points[first].reason : "it did not run";
}

int trial_run(struct tuning *tuning, struct study *study, struct method method, struct error *err)
{
    struct run *run = study->run;
    struct analysis analysis = {0};

    study->origin_ns = clock_now_ns();
    run->method = method;
    run->method.baseline = REMEDY_AXIS "=" NO_REMEDY;
    build(tuning, run);
    if (method.isolate == ISOLATE_NO)
        run->method.isolate = ISOLATE_AUTO;
    TRY(survey_points(study->workers, run, true, err));
    TRY(study_run(study, err));
    analyze_run(run, &analysis);
    for (struct subject *subject = tuning->subjects;
         subject < tuning->subjects + tuning->subject_count; subject++) {
        for (size_t i = subject->next; i < subject->tried_count; i++)
            read_remedy(run, &analysis, subject, 1 + i - subject->next, &subject->tried[i]);
        subject->next = subject->tried_count;
    }
    analysis_free(&analysis);
    return CX_OK;
}
