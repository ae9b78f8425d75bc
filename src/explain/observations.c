/* Evidence for a cause that does not depend on a control. Each lead's weight is the part of the
 * difference that it accounts for. */
#include <math.h>

#include "explain/causes.h"
#include "util/text.h"
#include "util/units.h"

/* The log of the work's ratio must lie between these multiples of the time's. A fixed cost for each
 * call lets time grow much less than work, but hardly more. */
static const double LEAST_MATCH = 0.7, MOST_MATCH = 3;
static const double LEAST_CORES_APART = 0.3, LEAST_SWITCHES_APART = 0.2;
/* Even in a virtual machine a fault takes less than this. */
static const double LONGEST_FAULT_S = 5e-6, FEWEST_FAULTS = 8;
static const double LEAST_FIXED_SHARE = 0.2;

/* A control that was tried and left the difference outweighs any observation. */
static bool is_refuted(const struct attempts *attempts, enum cause cause)
{
    const struct attempt *control = attempts_best(attempts, cause, PURPOSE_CONTROL);

    return control && control->result.outcome == OUTCOME_PERSISTS;
}

static bool work_matches(const struct subject *subject, struct estimate ratio)
{
    double sign = subject->question.ratio.value > 1 ? 1 : -1, size = sign * log(ratio.value);
    double margin = fmin(fmax(log(ratio.high / ratio.value), 0), size / 2);

    for (int of_bytes = 0; of_bytes < 2 && size > 0; of_bytes++) {
        double work = log(work_ratio(subject, of_bytes));

        if (work >= LEAST_MATCH * (size - margin) && work <= MOST_MATCH * (size + margin))
            return true;
    }
    return false;
}

struct lead observe_work(const struct attempts *attempts)
{
    struct lead lead = {work_matches(attempts->subject, attempts->subject->question.ratio)};

    for (const struct attempt *attempt = attempts->items;
         attempt < attempts->items + attempts->count; attempt++) {
        const struct shrinkage *result = &attempt->result;

        if (attempt->purpose == PURPOSE_CONTROL && result->outcome == OUTCOME_SHRINKS &&
            result->left_low > 0 && 1 - result->share > lead.weight &&
            work_matches(attempts->subject, result->controlled))
            lead = (struct lead){1 - result->share,
                                 text_format("that matches what is left with %s", attempt->set)};
    }
    return lead;
}

struct lead observe_implementation(const struct attempts *attempts)
{
    return (struct lead){!is_refuted(attempts, CAUSE_IMPLEMENTATION)};
}

struct lead observe_subnormals(const struct attempts *attempts)
{
    const struct subject *subject = attempts->subject;

    return (struct lead){suspect_subnormals(subject).text &&
                         subject_fast(subject)->settings->process.ftz &&
                         !is_refuted(attempts, CAUSE_SUBNORMALS)};
}

static struct lead observe_dilution(const struct attempts *attempts, enum cause cause,
                                    const char *what)
{
    const struct attempt *witness = attempts_best(attempts, cause, PURPOSE_DILUTE);

    if (!witness || witness->result.outcome != OUTCOME_SHRINKS)
        return (struct lead){0};
    return (struct lead){
        witness->result.share,
        text_format("only the calls just after the %s pay: with %s the ratio is %s", what,
                    witness->set, estimate_as_ratio(witness->result.controlled))};
}

struct lead observe_cache(const struct attempts *attempts)
{
    return observe_dilution(attempts, CAUSE_CACHE, "flush");
}

struct lead observe_idle(const struct attempts *attempts)
{
    return observe_dilution(attempts, CAUSE_IDLE, "pause");
}

struct lead observe_page_faults(const struct attempts *attempts)
{
    const struct subject *subject = attempts->subject;
    double fast = subject_fast(subject)->evidence.page_faults,
           more = subject_slow(subject)->evidence.page_faults - fast;

    /* A fault's cost is only roughly known, so the count must be large, and a control has the last
     * word. */
    if (attempts_best(attempts, CAUSE_PAGE_FAULTS, PURPOSE_CONTROL) ||
        !suspect_page_faults(subject).text || more < fmax(fast, FEWEST_FAULTS))
        return (struct lead){0};
    return (struct lead){more * LONGEST_FAULT_S / subject->difference};
}

struct lead observe_threads(const struct attempts *attempts)
{
    const struct observations *slow = &subject_slow(attempts->subject)->evidence,
                              *fast = &subject_fast(attempts->subject)->evidence;

    if (attempts_best(attempts, CAUSE_THREADS, PURPOSE_CONTROL))
        return (struct lead){0};
    if (slow->context_switches - fast->context_switches >= LEAST_SWITCHES_APART)
        return (struct lead){
            1, text_format("the slower side is pre-empted %s times a sample, and the faster %s",
                           units_figure(slow->context_switches, 2),
                           units_figure(fast->context_switches, 2))};
    return (struct lead){fabs(slow->busy_cores - fast->busy_cores) >= LEAST_CORES_APART,
                         text_format("the slower side keeps %.1f cores busy, and the faster %.1f",
                                     slow->busy_cores, fast->busy_cores)};
}

static struct lead observe_timed_step(const struct attempts *attempts, enum cause cause,
                                      double slow, double fast)
{
    double more = slow - fmax(fast, 0);

    if (is_refuted(attempts, cause) || isnan(more))
        return (struct lead){0};
    return (struct lead){
        more / attempts->subject->difference,
        text_format("the sides are %s apart", units_time(attempts->subject->difference))};
}

struct lead observe_setup(const struct attempts *attempts)
{
    return observe_timed_step(attempts, CAUSE_SETUP,
                              subject_slow(attempts->subject)->evidence.planning,
                              subject_fast(attempts->subject)->evidence.planning);
}

struct lead observe_reorder(const struct attempts *attempts)
{
    return observe_timed_step(attempts, CAUSE_REORDER,
                              subject_slow(attempts->subject)->evidence.converting,
                              subject_fast(attempts->subject)->evidence.converting);
}

static struct lead observe_fixed_cost(const struct attempts *attempts, enum cause cause)
{
    const struct attempt *witness = attempts_best(attempts, cause, PURPOSE_SHRINK_WORK);

    if (!witness || !(witness->result.left_low > 0) ||
        1 - witness->result.share < LEAST_FIXED_SHARE)
        return (struct lead){0};
    return (struct lead){1 - witness->result.share,
                         text_format("it is a fixed cost: %s of the difference is still there on a "
                                     "layer with next to no work",
                                     units_percent(1 - witness->result.share))};
}

struct lead observe_launch(const struct attempts *attempts)
{
    return observe_fixed_cost(attempts, CAUSE_LAUNCH);
}

struct lead observe_framework(const struct attempts *attempts)
{
    return observe_fixed_cost(attempts, CAUSE_FRAMEWORK);
}

struct lead observe_clocks(const struct attempts *attempts)
{
    const struct subject *subject = attempts->subject;

    return (struct lead){
        log(subject_fast(subject)->evidence.clock_mhz / subject_slow(subject)->evidence.clock_mhz) /
        subject_size(subject)};
}
