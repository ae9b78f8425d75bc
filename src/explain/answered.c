#include "explain/answered.h"

#include "analyze/analyze.h"
#include "util/text.h"

/* The run is checked after every replicate, which gives noise many chances to look like a
 * difference. So a ratio must lie this many half-widths of its interval away from 1: the first
 * number to end the run early, and the second to end it once its planned time is up. */
static const double BEYOND_DOUBT = 2.5, CLEAR = 1.4;
enum { FEWEST_TO_END_EARLY = 6, FEWEST_TO_END = 4 };

struct tally {
    size_t questions, same, clear, beyond_doubt;
};

static void count(struct tally *tally, enum verdict verdict, struct estimate ratio)
{
    double clarity = verdict_is_difference(verdict) ? estimate_clarity(ratio) : 0;

    tally->questions++;
    tally->same += verdict == VERDICT_SAME || verdict == VERDICT_INVALID;
    tally->clear += clarity >= CLEAR;
    tally->beyond_doubt += clarity >= BEYOND_DOUBT;
}

static bool has_finding_to_explain(const struct analysis *analysis)
{
    for (const struct finding *finding = analysis->findings;
         finding < analysis->findings + analysis->finding_count; finding++)
        if ((text_equal(finding->kind, "first_call") && !finding->minor) ||
            text_equal(finding->kind, "cliff"))
            return true;
    return false;
}

bool explain_is_answered(const struct run *run, bool is_overdue)
{
    struct analysis analysis = {0};
    struct tally tally = {0};

    if (run->state.finished_replicates < (is_overdue ? FEWEST_TO_END : FEWEST_TO_END_EARLY))
        return false;
    analyze_run(run, &analysis);
    for (size_t i = 0; i < analysis.comparison_count; i++)
        count(&tally, analysis.comparisons[i].verdict, analysis.comparisons[i].ratio);
    for (size_t i = 0; i < analysis.refresh_cost_count; i++)
        count(&tally, analysis.refresh_costs[i].verdict, analysis.refresh_costs[i].ratio);
    bool answered =
        is_overdue
            ? tally.clear || tally.same == tally.questions || has_finding_to_explain(&analysis)
            : tally.beyond_doubt && tally.beyond_doubt + tally.same == tally.questions;
    analysis_free(&analysis);
    return answered;
}
