/* launch: the host's cost of starting a call and waiting for it is in the time. */
#include "explain/causes/cause.h"

static bool sees_the_host(const struct side *side)
{
    return side->gpu && timer_find(side->settings->timer)->includes_launch;
}

static struct assessment assess(const struct difference *difference)
{
    if (DIFFER(difference, ops_per_iter) ||
        (EITHER(difference, gpu) && (DIFFER(difference, timer) || DIFFER(difference, sync))))
        return assessed(LIKELY, NULL);
    if (sees_the_host(&difference->own) || sees_the_host(&difference->other))
        return assessed(PLAUSIBLE, NULL);
    return assessed(EXCLUDED, EITHER(difference, gpu) ? "the timer leaves it out" : NULL);
}

/* A timer that leaves the launch out, where there is one and the sides do not differ in just that.
 */
static void propose(struct controls *controls)
{
    const struct difference *difference = controls->difference;
    const char *timer =
        EITHER(difference, torch) ? "timer=graph sync=each" : "timer=gated sync=each";

    if (difference->own.gpu && difference->other.gpu &&
        controls_propose(controls, timer) == PROPOSAL_ADDED)
        return;
    if (difference->kind == CONTRAST_POINTS)
        controls_propose_tiny_layer(controls);
}

static struct evidence observe(const struct controls *controls)
{
    return evidence_of_fixed_cost(&launch_cause, controls);
}

const struct cause launch_cause = {
    .name = "launch",
    .title = "the cost of launching and waiting",
    .advice = "time more calls together; on a GPU, use timer = gated, or replay a CUDA graph.",
    .manual = "timer = gated, or graph under torch. Observed: the difference stays on a layer with "
              "next to no work.",
    .assess = assess,
    .propose = propose,
    .observe = observe,
};
