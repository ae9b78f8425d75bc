/* work: the slower side simply has more to do. */
#include <math.h>

#include "explain/causes/cause.h"
#include "util/text.h"
#include "util/units.h"

/* The log of the work's ratio must lie between these multiples of the time's. A fixed cost for each
 * call lets time grow much less than work, but hardly more. */
static const double LEAST_MATCH = 0.7, MOST_MATCH = 3;

/* For the user's own code, the sizes of its tensors are the only measure of work. NaN if they are
 * unknown, as for a case that returns no arguments and so may hide any amount of data. */
static double elements_ratio(const struct difference *difference, bool of_weights)
{
    const struct side *slow = difference_slow(difference), *fast = difference_fast(difference);
    bool comparable = (slow->inspection->inputs && fast->inspection->inputs) ||
                      slow->settings->user_case.call == fast->settings->user_case.call;
    int64_t own = of_weights ? slow->inspection->weight_elements : slow->inspection->elements,
            other = of_weights ? fast->inspection->weight_elements : fast->inspection->elements;

    return comparable && !difference_has_one_result(difference) && other > 0
               ? (double)own / (double)other
               : NAN;
}

static struct assessment assess_code(const struct difference *difference)
{
    struct assessment added = assess_operators(difference, OPERATORS_ADDED);
    double all = elements_ratio(difference, false), weights = elements_ratio(difference, true);

    if (added.likelihood == LIKELY || difference->kind != CONTRAST_POINTS || !(all > 1))
        return added;
    return assessed(LIKELY, weights > all
                                ? text_format("the slower side has %s times as many weights",
                                              units_figure(weights, 3))
                                : text_format("the slower side works on %s times as many elements",
                                              units_figure(all, 3)));
}

static struct assessment assess(const struct difference *difference)
{
    if (EITHER(difference, code))
        return assess_code(difference);
    double operations = work_ratio(difference, settings_flops),
           bytes = work_ratio(difference, settings_bytes);

    if (difference->kind != CONTRAST_POINTS || isnan(operations))
        return assessed(EXCLUDED, NULL);
    if (operations <= 1 && bytes <= 1)
        return assessed(EXCLUDED,
                        operations == 1 ? "the same on both sides" : "the slower side does less");
    return assessed(
        LIKELY, text_format("the slower side does %s times the arithmetic, on %s times the bytes",
                            units_figure(operations, 3), units_figure(bytes, 3)));
}

static bool work_matches(const struct difference *difference, struct estimate ratio)
{
    double sign = difference->ratio.value > 1 ? 1 : -1, size = sign * log(ratio.value);
    /* The interval widens what counts as a match, but a very wide one must not match everything. */
    double margin = fmin(fmax(log(ratio.high / ratio.value), 0), size / 2);

    for (int of_bytes = 0; of_bytes < 2 && size > 0; of_bytes++) {
        double work = log(EITHER(difference, code)
                              ? elements_ratio(difference, !of_bytes)
                              : work_ratio(difference, of_bytes ? settings_bytes : settings_flops));

        if (work >= LEAST_MATCH * (size - margin) && work <= MOST_MATCH * (size + margin))
            return true;
    }
    return false;
}

/* The work may match the whole difference, or only what another cause's control has left of it. */
static struct evidence observe(const struct controls *controls)
{
    const struct difference *difference = controls->difference;

    /* The gradients are work that only the training side does, however long they take. */
    if (difference_slow(difference)->settings->direction == DIRECTION_TRAINING &&
        difference_fast(difference)->settings->direction != DIRECTION_TRAINING &&
        difference->own.implementation.kernel_count && !EITHER(difference, gpu))
        return (struct evidence){.share = 1};
    struct evidence evidence = {.share = work_matches(difference, difference->ratio)};

    if (EITHER(difference, code))
        evidence.share = fmax(evidence.share, operators_weigh(difference, OPERATORS_ADDED).share);
    for (size_t i = 0; i < controls->count; i++) {
        const struct control *control = &controls->items[i];
        const struct shrinkage *result = &control->result;

        if (control->purpose == PURPOSE_REMOVE && result->outcome == OUTCOME_SHRINKS &&
            result->left_low > 0 && 1 - result->share > evidence.share &&
            work_matches(difference, result->controlled))
            evidence = (struct evidence){
                .share = 1 - result->share,
                .text = text_format("that matches what is left with %s", control->set)};
    }
    return evidence;
}

const struct cause work_cause = {
    .name = "work",
    .title = "more work",
    .advice = "nothing is amiss; compare time per operation, or give both sides the same work.",
    .meaning = "The slower side does more arithmetic, or moves more bytes.",
    .other_evidence = "The log of the ratio of operations, or of bytes, is 0.7 to 3 times that of "
                      "the time, or of what a control leaves. In your own code: the same of its "
                      "tensors or weights, or operators that only the slower side runs.",
    .acts_in_kernels = true,
    .assess = assess,
    .observe = observe,
    .evidence_gives_size = true,
};
