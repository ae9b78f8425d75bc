/* launch: the host's cost of starting a call and waiting for it is in the time. */
#include <math.h>

#include "explain/causes/cause.h"
#include "util/text.h"
#include "util/units.h"

static bool sees_the_host(const struct side *side)
{
    return side->gpu && timer_find(side->settings->timer)->includes_launch;
}

static double host_share(const struct split *split)
{
    return split_host(split) / split->seconds;
}

static const char *host_evidence(const struct split *split)
{
    double sign = split->seconds > 0 ? 1 : -1;

    return text_format("of the %s, the GPU's own time accounts for %s, and %s",
                       units_time(fabs(split->seconds)), units_time(fmax(sign * split->device, 0)),
                       split_dispatch_agrees(split)
                           ? text_format("the host spends %s longer inside the call",
                                         units_time(sign * split->dispatch))
                           : "the sides wait for it in different ways");
}

static struct assessment assess(const struct difference *difference)
{
    const struct split *split = &difference->split;

    if (split_confirms_host(split) && host_share(split) >= SPLIT_LEAST_SHARE)
        return assessed(CERTAIN, host_evidence(split));
    if (split->sight == SIGHT_DEVICE_BY_TIMER || split->sight == SIGHT_UNLIKE_TIMERS)
        return assessed(EXCLUDED, "the timer leaves it out");
    if (split_is_sharp(split) &&
        host_share(split) + split->margin / fabs(split->seconds) < SPLIT_LEAST_SHARE)
        return assessed(EXCLUDED, "the GPU's own time accounts for the difference");
    if (DIFFER(difference, ops_per_iter) ||
        (EITHER(difference, gpu) && (DIFFER(difference, timer) || DIFFER(difference, sync))))
        return assessed(LIKELY, NULL);
    if (sees_the_host(&difference->own) || sees_the_host(&difference->other))
        return assessed(PLAUSIBLE, NULL);
    return assessed(EXCLUDED, EITHER(difference, gpu) ? "the timer leaves it out" : NULL);
}

/* On a GPU the gated timer leaves the launch out. On a CPU, or where that timer would make the
 * sides identical, a tiny layer shows whether the cost is fixed for each call. */
static void propose(struct controls *controls)
{
    const struct difference *difference = controls->difference;

    if (difference->own.gpu && difference->other.gpu &&
        controls_propose(controls, "timer=gated sync=each") == PROPOSAL_ADDED)
        return;
    if (difference->kind == CONTRAST_POINTS)
        controls_propose_tiny_layer(controls);
}

static struct evidence observe(const struct controls *controls)
{
    const struct split *split = &controls->difference->split;

    if (split_confirms_host(split) && !cause_is_refuted(&launch_cause, controls))
        return (struct evidence){.share = host_share(split)};
    return evidence_of_fixed_cost(&launch_cause, controls);
}

const struct cause launch_cause = {
    .name = "launch",
    .title = "the host's time to launch the work and wait for it",
    .advice = "time more calls together; on a GPU, use timer = gated, or replay a CUDA graph.",
    .meaning = "The host's time to start the work and to wait for it.",
    .control = "timer = gated, which holds the GPU until all is queued.",
    .other_evidence = "The kernels' time leaves that part to the host, and the dispatch agrees. Or "
                      "the difference stays on a layer with next to no work.",
    .assess = assess,
    .propose = propose,
    .observe = observe,
};
