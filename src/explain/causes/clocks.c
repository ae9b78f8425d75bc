/* clocks: a GPU ran at a lower clock rate on the slower side. */
#include <math.h>

#include "explain/causes/cause.h"
#include "util/text.h"

/* A GPU's clock moves in steps of about 1%, so a smaller difference may be chance. */
static const double LEAST_CLOCK_RATIO = 1.01;

static struct assessment assess(const struct difference *difference)
{
    double slow = difference_slow(difference)->seen.clock_mhz,
           fast = difference_fast(difference)->seen.clock_mhz;

    /* The clock is read once in a visit, so it cannot tell the calls of one visit apart. */
    if (difference->kind == CONTRAST_REFRESH || difference->kind == CONTRAST_FIRST)
        return assessed(EITHER(difference, gpu) ? REMOTE : EXCLUDED, NULL);
    if (!(fast > LEAST_CLOCK_RATIO * slow))
        return assessed(EXCLUDED, isnan(slow - fast) ? NULL : "no lower on the slower side");
    return assessed(
        LIKELY, text_format("the slower side ran at %.0f MHz, and the faster at %.0f", slow, fast));
}

/* Zeros draw the least power, which leaves a device no reason to lower its clock. */
static void propose(struct controls *controls)
{
    controls_propose(controls, "data=zeros weights=zeros");
}

static struct evidence observe(const struct controls *controls)
{
    const struct difference *difference = controls->difference;
    double ratio =
        difference_fast(difference)->seen.clock_mhz / difference_slow(difference)->seen.clock_mhz;

    return (struct evidence){.share = log(ratio) / difference_size(difference)};
}

const struct cause clocks_cause = {
    .name = "clocks",
    .title = "the device's clock rate",
    .advice = "warm up until the clock settles, and let the device cool between samples or fix its "
              "clocks.",
    .meaning = "The GPU runs at another clock rate.",
    .control = "Zeros as data and weights, which draw less power.",
    .other_evidence = "The clock rate differs in step with the time.",
    .acts_in_kernels = true,
    .assess = assess,
    .propose = propose,
    .observe = observe,
    .evidence_gives_size = true,
    .explains_spread = true,
};
