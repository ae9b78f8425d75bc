#include "explain/examine.h"

#include <math.h>

#include "explain/causes.h"
#include "explain/design.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/random.h"
#include "util/text.h"

/* In replicates, with one and a half for the survey and the pilot. */
static const double FEWEST_REPLICATES = 5.5, AMPLE_REPLICATES = 10;
static const double SHORTEST_RUN_S = 0.7;

struct work {
    struct examination *examination;
    struct attempt plain;
    struct contrast_readings again;
    int64_t began_ns;
    size_t runs;
};

void examine_plan(struct examination *examination)
{
    struct attempts *attempts = &examination->attempts;
    double weights[COUNT_OF(cause_rows)];

    examination->again = estimate_unknown();
    for (size_t i = 0; i < COUNT_OF(cause_rows); i++)
        weights[i] = cause_rows[i].design && !attempts->subject->spread
                         ? cause_rows[i].suspect(attempts->subject).weight
                         : 0;
    for (;;) {
        size_t likeliest = 0;

        for (size_t i = 0; i < COUNT_OF(cause_rows); i++)
            likeliest = weights[i] > weights[likeliest] ? i : likeliest;
        if (!(weights[likeliest] > 0))
            return;
        weights[likeliest] = 0;
        attempts->cause = cause_rows[likeliest].cause;
        cause_rows[likeliest].design(attempts);
    }
}

void examine_free(struct examination *examination)
{
    for (size_t i = 0; i < examination->attempts.count; i++)
        attempt_free(&examination->attempts.items[i]);
    free(examination->attempts.items);
}

/* Of a run for the attempt, or with NULL for the subject alone. */
static double time_alone(const struct subject *subject, const struct attempt *attempt,
                         double replicates)
{
    struct attempt plain = attempt_plain(subject);
    const struct attempt *arms[] = {&plain, attempt};
    bool beside = attempt && !attempt->warm_process;
    double time_s =
        fmax(replicates * design_cost(&(struct design){subject, arms, 1 + beside}), SHORTEST_RUN_S);

    if (attempt && !beside)
        time_s +=
            fmax(replicates * design_cost(&(struct design){subject, arms + 1, 1}), SHORTEST_RUN_S);
    attempt_free(&plain);
    return time_s;
}

static double time_from(const struct attempts *attempts, size_t first, double replicates)
{
    double time_s = 0;

    for (size_t i = first; i < attempts->count; i++)
        time_s += attempts->items[i].folder
                      ? 0
                      : time_alone(attempts->subject, &attempts->items[i], replicates);
    return time_s;
}

double examine_least_time(const struct examination *examination)
{
    const struct attempts *attempts = &examination->attempts;

    return fmax(time_from(attempts, 0, FEWEST_REPLICATES),
                time_alone(attempts->subject, NULL, FEWEST_REPLICATES));
}

static double time_left(const struct work *work)
{
    return work->examination->allowance_s - clock_seconds_since(work->began_ns);
}

/* Every control is a chance to name a wrong cause, so together they get the run's error rate. */
static double alpha_of(const struct examination *examination)
{
    return (1 - examination->method.confidence) / (double)MAX(examination->attempts.count, 2);
}

static const char *refusal(const struct run *run, const struct design *design, size_t arm)
{
    size_t stride = run->point_count / design->count;

    for (size_t i = arm * stride; i < (arm + 1) * stride; i++)
        if (run->points[i].status != STATUS_OK)
            return run->points[i].reason ? run->points[i].reason : "it did not run";
    return NULL;
}

/* Fills one set of readings for each arm, or else its refusal. */
static int conduct(struct work *work, const struct design *design, double budget_s,
                   struct contrast_readings *readings, struct error *err)
{
    struct examination *examination = work->examination;
    const struct attempt *named = design->arms[design->count > 1];
    struct method method = examination->method;
    struct run run = {0};
    const char *folder = NULL;

    /* Other data and another order than the run that raised the question, or any other control. */
    method.seed = examination->method.seed = (int64_t)(random_mix((uint64_t)method.seed) % 1000000);
    work->runs++;
    int rc = trial_conduct(examination->attempts.study,
                           design->count > 2 ? "several"
                           : named->set      ? cause_names[named->cause]
                                             : "none",
                           design_text(design, &method, budget_s), &run, &folder, err);
    for (size_t i = 0; i < design->count && (rc == CX_OK || rc == CX_EINPUT); i++) {
        struct attempt *arm = (struct attempt *)design->arms[i];

        arm->folder = folder;
        arm->reason = rc == CX_OK ? refusal(&run, design, i) : text_intern(err->message);
        arm->result.outcome = arm->reason ? OUTCOME_REFUSED : OUTCOME_UNDECIDED;
        if (arm->reason)
            continue;
        struct contrast contrast = design_contrast(design, i, &run);
        contrast_read(&contrast, &readings[i]);
        if (!arm->set)
            contrast_read(&contrast, &work->again);
    }
    run_free(&run);
    return rc == CX_EINPUT ? CX_OK : rc;
}

/* A process is new or warm for a whole run, so that control takes two, one after the other. */
static int measure(struct work *work, const struct design *design, double budget_s,
                   struct error *err)
{
    const struct subject *subject = design->subject;
    struct contrast_readings *readings = NEW(struct contrast_readings, design->count);
    bool apart = design->count > 1 && design->arms[1]->warm_process;
    int rc = conduct(work, apart ? &(struct design){subject, design->arms, 1} : design,
                     budget_s / (1 + apart), readings, err);

    if (rc == CX_OK && apart)
        rc = conduct(work, &(struct design){subject, design->arms + 1, 1}, budget_s / 2,
                     readings + 1, err);
    for (size_t i = 1; rc == CX_OK && i < design->count; i++)
        if (!design->arms[i]->reason)
            ((struct attempt *)design->arms[i])->result = contrast_judge(
                readings, &readings[i], !apart, subject->question.ratio.value > 1 ? 1 : -1,
                alpha_of(work->examination));
    for (size_t i = 0; i < design->count; i++)
        readings_free(&readings[i].readings);
    free(readings);
    return rc;
}

/* All cases of a run take as many samples as its slowest can afford, so these keep to themselves.
 */
static bool has_slow_samples(const struct attempts *attempts, size_t index)
{
    const struct attempt *attempt = &attempts->items[index];

    return attempt->purpose == PURPOSE_DILUTE ||
           (attempt->cause == CAUSE_CACHE && attempt->own.flush == FLUSH_ALL);
}

/* Where workers are slow to start, later attempts join the run for as long as it stays affordable.
 */
static void fill_design(const struct work *work, size_t first, struct design *design)
{
    const struct attempts *attempts = &work->examination->attempts;

    for (size_t i = first + 1; i < attempts->count && !attempts->items[first].warm_process; i++) {
        if (attempts->items[i].warm_process || attempts->items[i].folder ||
            has_slow_samples(attempts, i) != has_slow_samples(attempts, first))
            continue;
        design->arms[design->count++] = &attempts->items[i];
        design->count -= FEWEST_REPLICATES * design_cost(design) > time_left(work);
    }
}

static int try_attempt(struct work *work, size_t index, struct error *err)
{
    const struct examination *examination = work->examination;
    const struct attempts *attempts = &examination->attempts;
    const struct attempt *attempt = index < attempts->count ? &attempts->items[index] : NULL;
    double left_s = time_left(work),
           least_s = time_alone(attempts->subject, attempt, FEWEST_REPLICATES);
    double all_s = time_from(attempts, index, AMPLE_REPLICATES), budget_s = left_s;
    bool fixed = examination->method.replicates != COUNT_AUTO;

    if (fixed ? left_s <= 0 : least_s > left_s && !(examination->insists && !work->runs))
        return CX_OK;
    struct design design = {attempts->subject, NEW(const struct attempt *, attempts->count + 1),
                            1 + (attempt != NULL)};
    design.arms[0] = &work->plain;
    if (attempt)
        design.arms[1] = attempt;
    if (attempt && !fixed && all_s > left_s && !attempt->warm_process)
        fill_design(work, index, &design);
    if (attempt && design.count == 2)
        budget_s = left_s * time_alone(attempts->subject, attempt, AMPLE_REPLICATES) / all_s;
    int rc = measure(work, &design, fmax(budget_s, least_s), err);
    free(design.arms);
    return rc;
}

/* Gone means that the original's size is out of reach, not merely that this run is unsure. */
static void review(struct work *work, bool last)
{
    struct examination *examination = work->examination;
    double original = examination->attempts.subject->question.ratio.value;
    struct estimate again = examination->again =
        contrast_ratio(&work->again, 1 - examination->method.confidence);
    double near = original > 1 ? log(again.low) : -log(again.high),
           far = original > 1 ? log(again.high) : -log(again.low);
    double size = original > 1 ? log(again.value) : -log(again.value);

    bool absent = near <= 0 || size < log1p(examination->method.threshold) / 2;

    examination->vanished = (absent && last) || far < fabs(log(original)) * (absent ? 0.5 : 0.1);
}

int examine_run(struct examination *examination, struct error *err)
{
    const struct attempts *attempts = &examination->attempts;
    struct work work = {examination, attempt_plain(attempts->subject), .began_ns = clock_now_ns()};
    int rc = CX_OK;

    for (size_t i = 0; rc == CX_OK && i < attempts->count && !examination->vanished; i++) {
        if (!attempts->items[i].folder)
            rc = try_attempt(&work, i, err);
        review(&work, false);
    }
    if (rc == CX_OK && !work.runs && !attempts->subject->spread)
        rc = try_attempt(&work, attempts->count, err);
    review(&work, true);
    attempt_free(&work.plain);
    readings_free(&work.again.readings);
    return rc;
}
