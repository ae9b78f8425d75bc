#include "explain/explain.h"

#include <math.h>

#include "explain/conclude.h"
#include "util/clock.h"
#include "util/mem.h"

/* Kept back for the analysis and the figures. */
static const double RESERVED_SHARE = 0.06;

static size_t count_unasked(const struct subject *subjects, size_t count)
{
    size_t unasked = 0;

    for (size_t i = 0; i < count; i++)
        unasked += !subjects[i].echoes && !subjects[i].spread;
    return unasked;
}

/* An equal part for each question, unless that is too little for any: then the largest get theirs.
 */
static int answer(struct study *study, const struct subject *subject, struct method *method,
                  double left_s, size_t unasked, struct error *err)
{
    struct inquiry *inquiry = &study->run->inquiry;
    struct examination examination = {{subject, study},
                                      *method,
                                      .again = estimate_unknown(),
                                      .insists = !study->run->provenance.budget_is_set &&
                                                 !inquiry->question_count};
    int rc = CX_OK;

    if (left_s > 0 || examination.insists) {
        examine_plan(&examination);
        examination.allowance_s = method->replicates != COUNT_AUTO
                                      ? left_s
                                      : fmax(left_s / (double)MAX(unasked, 1),
                                             fmin(left_s, 1.5 * examine_least_time(&examination)));
        rc = examine_run(&examination, err);
    }
    if (rc == CX_OK)
        conclude(&examination, inquiry);
    method->seed = examination.method.seed;
    examine_free(&examination);
    return rc;
}

int explain_run(struct study *study, const struct analysis *analysis, struct method method,
                struct error *err)
{
    struct inquiry *inquiry = &study->run->inquiry;
    struct subject *subjects;
    size_t count = subjects_find(study->run, analysis, &subjects),
           unasked = count_unasked(subjects, count);
    /* An experiment with a fixed number of replicates takes what it takes, and the controls come on
     * top. */
    int64_t origin_ns =
        study->run->method.replicates == COUNT_AUTO ? study->origin_ns : clock_now_ns();
    struct error later;
    int rc = CX_OK;

    inquiry_free(inquiry);
    for (const struct subject *subject = subjects; rc == CX_OK && subject < subjects + count;
         subject++) {
        if (subject->echoes) {
            conclude_as(subject, subject->echoes - 1, inquiry);
            continue;
        }
        rc = answer(study, subject, &method,
                    (1 - RESERVED_SHARE) * method.budget - clock_seconds_since(origin_ns), unasked,
                    err);
        unasked -= !subject->spread;
    }
    free(subjects);
    int kept = trial_keep_inquiry(study, rc == CX_OK ? err : &later);
    return rc == CX_OK ? kept : rc;
}
