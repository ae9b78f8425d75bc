/* For each difference in the run (difference.c):
 *
 * 1. Each cause (causes/) says from the run alone how likely it is, and proposes its controls.
 * 2. The controls are run, the likeliest cause's first, while time lasts and the difference is not
 *    explained (measure.c).
 * 3. Their outcomes and any other evidence decide which causes are named (judge.c).
 * 4. What was seen to make the slow side faster becomes the advice (advice.c). */
#include "explain/explain.h"

#include "explain/advice.h"
#include "explain/causes/cause.h"
#include "explain/judge.h"
#include "explain/measure.h"
#include "util/clock.h"
#include "util/mem.h"

/* This part of the budget is kept back for the analysis and the figures. */
static const double RESERVED_SHARE = 0.06;

static bool needs_controls(const struct difference *difference)
{
    return !difference->follows && !difference->spread;
}

static void propose_controls(struct controls *controls)
{
    for (enum likelihood likelihood = CERTAIN; likelihood > EXCLUDED; likelihood--) {
        for (const struct cause *const *cause = all_causes; *cause; cause++) {
            size_t first = controls->count;

            controls->proposer = *cause;
            if ((*cause)->propose &&
                cause_assess(*cause, controls->difference).likelihood == likelihood)
                (*cause)->propose(controls);
            for (size_t i = first; i < controls->count; i++)
                controls->items[i].is_likely = likelihood >= LIKELY;
        }
    }
}

static int explain_difference(struct study *study, const struct difference *difference,
                              struct method *method, double left_s, size_t waiting,
                              struct error *err)
{
    struct run *run = study->run;
    struct controls controls = {.difference = difference,
                                .study = study,
                                .method = method,
                                .remeasured = estimate_unknown()};
    int rc = CX_OK;

    if (needs_controls(difference)) {
        propose_controls(&controls);
        rc = measure_controls(&controls, left_s, waiting, err);
    }
    if (rc == CX_OK) {
        APPEND(run->explanations, run->explanation_count, judge_difference(&controls));
        advice_add(&run->explanations[run->explanation_count - 1], &controls);
    }
    controls_free(&controls);
    return rc;
}

int explain_run(struct study *study, const struct analysis *analysis, struct method method,
                struct error *err)
{
    struct run *run = study->run;
    struct difference *differences;
    size_t count = differences_find(run, analysis, &differences), waiting = 0;
    /* An experiment with a fixed number of replicates has not used the budget, so all of it is left
     * for the controls. */
    const struct budget budget = {run->method.replicates == COUNT_AUTO ? study->origin_ns
                                                                       : clock_now_ns(),
                                  (1 - RESERVED_SHARE) * method.budget};
    struct error later;
    int rc = CX_OK;

    run_drop_explanations(run);
    run->state.explained = true;
    run->state.explained_after = run->state.finished_replicates;
    for (size_t i = 0; i < count; i++)
        waiting += needs_controls(&differences[i]);
    for (size_t i = 0; rc == CX_OK && i < count; i++) {
        const struct difference *difference = &differences[i];

        if (difference->follows)
            APPEND(run->explanations, run->explanation_count,
                   judge_as_consequence(difference, &run->explanations[difference->follows_from]));
        else
            rc = explain_difference(study, difference, &method, budget_left(budget), waiting, err);
        waiting -= needs_controls(difference);
    }
    differences_free(differences, count);
    int stored = trial_store_answers(study, rc == CX_OK ? err : &later);
    return rc == CX_OK ? stored : rc;
}
