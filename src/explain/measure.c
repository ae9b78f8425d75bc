/* Each control gets a trial of its own, in which the unchanged difference is measured again in the
 * same rounds. The likeliest control comes first, and gets all the time that it needs. Where
 * starting the workers takes most of that time, other controls join its trial. One that is
 * undecided but promising gets a second trial. Measuring stops once the difference is explained, or
 * turns out not to be there. */
#include "explain/measure.h"

#include <math.h>

#include "explain/control_trial.h"
#include "explain/judge.h"
#include "util/clock.h"
#include "util/mem.h"

/* A trial's time is planned in replicates: 4 can decide a control, and 8.5 nearly always do.
 * Starting the workers and the pilot take as long as another 1.5. */
static const double FEWEST_REPLICATES = 5.5, AMPLE_REPLICATES = 10;
/* In less time than this, a trial's own bookkeeping would leave no room for those replicates. */
static const double SHORTEST_TRIAL_S = 0.7;
/* Measured again, a difference counts as gone if its interval ends below a tenth of its first size.
 * Where the interval also includes "no difference", ending below half is enough. */
static const double GONE_SHARE = 0.1, GONE_SHARE_IF_ABSENT = 0.5;
/* Another control may join a trial if it makes that longer by no more than this factor. */
static const double MOST_SHARING_COST = 1.4;
/* An undecided control is promising if this much of the difference seems to be gone. Its next trial
 * is then longer than the last by the second factor, if time allows. */
static const double PROMISING_SHARE = 0.3, LONGER_TRIAL = 3;
enum { MOST_REMEDY_TRIALS = 3 };
/* The estimate of what controls take is rough, so a difference may have this many times it. */
static const double LEAST_TIME_MARGIN = 1.5;

struct effort {
    struct controls *controls;
    struct budget budget;
    bool owes_a_trial; /* which is run whatever time is left */
    bool is_fixed;     /* the user has chosen the number of replicates, and every control gets it */
};

/* One control beside the unchanged difference, or with NULL only that difference. */
static struct control_trial plan_for(struct controls *controls, struct control *control)
{
    return (struct control_trial){controls, {&controls->unchanged, control}, control ? 2 : 1};
}

/* Processes are new or warm for a whole trial. So a control with `warm_process` takes two trials:
 * one for the unchanged difference, and then one of its own. */
static size_t split_plan(const struct control_trial *plan, struct control_trial parts[2])
{
    parts[0] = *plan;
    if (plan->count < 2 || !plan->controls[1]->warm_process)
        return 1;
    parts[0].count = 1;
    parts[1] = (struct control_trial){plan->all, {plan->controls[1]}, 1};
    return 2;
}

static double time_for(struct control_trial plan, double replicates)
{
    struct control_trial parts[2];
    double time_s = 0;

    for (size_t i = 0, count = split_plan(&plan, parts); i < count; i++)
        time_s += fmax(replicates * control_trial_cost(&parts[i]),
                       SHORTEST_TRIAL_S * fmax(replicates / AMPLE_REPLICATES, 1));
    return time_s;
}

/* What the likely controls would take, with the fewest replicates that can show anything. */
static double least_time(struct controls *controls)
{
    double time_s = 0;

    for (struct control *control = controls->items; control < controls->items + controls->count;
         control++)
        if (control->is_likely && control->purpose != PURPOSE_REMEDY)
            time_s += time_for(plan_for(controls, control), FEWEST_REPLICATES);
    return fmax(time_s, time_for(plan_for(controls, NULL), FEWEST_REPLICATES));
}

/* Every control is a chance to name a wrong cause, so they divide the run's error rate among them.
 * A lone one gets half, which makes its one-tailed tests as strict as the run's intervals. */
static double alpha_of(const struct controls *controls)
{
    size_t tests = 0;

    for (size_t i = 0; i < controls->count; i++)
        tests += controls->items[i].purpose != PURPOSE_REMEDY;
    return (1 - controls->method->confidence) / (double)MAX(tests, 2);
}

static int run_and_judge(const struct control_trial *plan, double budget_s, struct error *err)
{
    const struct controls *all = plan->all;
    struct control_trial parts[2];
    size_t count = split_plan(plan, parts);
    bool apart = count > 1;

    for (size_t i = 0; i < count; i++)
        TRY(control_trial_run(&parts[i], budget_s / (double)count, err));
    for (size_t i = 1; i < plan->count; i++) {
        struct control *control = plan->controls[i];

        if (!control->refusal)
            control->result = contrast_judge(
                apart ? &all->unchanged.controlled : &control->uncontrolled, &control->controlled,
                !apart, all->difference->ratio.value > 1 ? 1 : -1, alpha_of(all));
    }
    return CX_OK;
}

static void add_later_controls(struct control_trial *plan, struct control *first, double left_s)
{
    double most_s = fmin(MOST_SHARING_COST * control_trial_cost(plan), left_s / AMPLE_REPLICATES);

    for (struct control *later = first + 1; later < plan->all->items + plan->all->count; later++) {
        if (later->warm_process || later->trials || later->purpose == PURPOSE_REMEDY ||
            later->slow_samples != first->slow_samples || plan->count == MOST_CONTROLS_IN_A_TRIAL)
            continue;
        plan->controls[plan->count++] = later;
        if (control_trial_cost(plan) > most_s)
            plan->count--;
    }
}

/* With NULL, only the unchanged difference is measured. */
static int try_control(struct effort *effort, struct control *control, double replicates,
                       struct error *err)
{
    struct control_trial plan = plan_for(effort->controls, control);
    double left_s = budget_left(effort->budget), least_s = time_for(plan, FEWEST_REPLICATES);

    if (effort->is_fixed ? left_s <= 0 : least_s > left_s && !effort->owes_a_trial)
        return CX_OK;
    effort->owes_a_trial = false;
    if (control && !effort->is_fixed && !control->warm_process && !control->trials)
        add_later_controls(&plan, control, left_s);
    return run_and_judge(&plan, fmax(fmin(time_for(plan, replicates), left_s), least_s), err);
}

/* A difference is in doubt once its new interval rules out a good part of its first size. An
 * interval that is merely wide says nothing against it. */
static void review(struct controls *controls)
{
    double original = controls->difference->ratio.value;
    struct estimate again = controls->remeasured =
        contrast_ratio(&controls->unchanged.controlled, 1 - controls->method->confidence);
    /* These are on a log scale, and count as positive in the direction of the original. */
    double least = original > 1 ? log(again.low) : -log(again.high),
           most = original > 1 ? log(again.high) : -log(again.low);

    controls->is_doubtful =
        most < fabs(log(original)) * (least <= 0 ? GONE_SHARE_IF_ABSENT : GONE_SHARE);
}

/* A tiny layer is evidence where the difference stays, and any other control where it goes. */
static bool is_promising(const struct control *control)
{
    return control->trials == 1 && control->result.outcome == OUTCOME_UNDECIDED &&
           (control->purpose == PURPOSE_TINY_LAYER
                ? !(control->result.left_low > 0) && control->result.share < 1 - PROMISING_SHARE
                : control->result.share >= PROMISING_SHARE);
}

static int test_causes(struct effort *effort, struct error *err)
{
    struct controls *controls = effort->controls;

    for (struct control *control = controls->items;
         control < controls->items + controls->count && !controls->is_doubtful; control++) {
        if (control->purpose == PURPOSE_REMEDY ||
            (!effort->is_fixed && !control->is_likely && judge_is_explained(controls)))
            continue;
        if (!control->trials)
            TRY(try_control(effort, control, AMPLE_REPLICATES, err));
        review(controls);
        if (!effort->is_fixed && is_promising(control) && !controls->is_doubtful)
            TRY(try_control(effort, control, LONGER_TRIAL * AMPLE_REPLICATES, err));
        review(controls);
    }
    if (!controls->unchanged.trials && (effort->is_fixed || !judge_is_explained(controls)))
        TRY(try_control(effort, NULL, AMPLE_REPLICATES, err));
    review(controls);
    return CX_OK;
}

/* On a busy machine a short trial may hold too few replicates to show even a large gain. So a
 * remedy whose gain looks large but is not certain gets longer ones. */
static int try_remedy(struct effort *effort, struct control *control, struct error *err)
{
    double replicates = AMPLE_REPLICATES;

    for (int attempt = 0; attempt < MOST_REMEDY_TRIALS; attempt++) {
        TRY(try_control(effort, control, replicates, err));
        if (!(control->gain.value < 1 - PROMISING_SHARE) || control->gain.high < 1)
            break;
        replicates *= LONGER_TRIAL;
    }
    return CX_OK;
}

int measure_controls(struct controls *controls, double left_s, size_t waiting, struct error *err)
{
    const struct run *run = controls->study->run;
    /* A budget that the user has not set gives way to one trial for the first difference. */
    struct effort effort = {.controls = controls,
                            .owes_a_trial =
                                !run->provenance.budget_is_set && !run->explanation_count,
                            .is_fixed = controls->method->replicates != COUNT_AUTO};

    if (left_s <= 0 && !effort.owes_a_trial)
        return CX_OK;
    /* Each of the waiting differences gets an equal part of the time. Where that is too little for
     * their controls, the largest differences, which come first, take what they need. With a fixed
     * number of replicates there is nothing to divide, since a trial takes what it takes. */
    double own_s = fmax(left_s / (double)MAX(waiting, 1),
                        fmin(left_s, LEAST_TIME_MARGIN * least_time(controls)));
    effort.budget = (struct budget){clock_now_ns(), effort.is_fixed ? left_s : own_s};
    TRY(test_causes(&effort, err));
    effort.owes_a_trial = false;
    for (size_t i = 0; !effort.is_fixed && !controls->is_doubtful && i < controls->count; i++)
        if (controls->items[i].purpose == PURPOSE_REMEDY)
            TRY(try_remedy(&effort, &controls->items[i], err));
    return CX_OK;
}
