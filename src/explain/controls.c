/* The change that takes each cause away from both sides. */
#include <math.h>

#include "explain/causes.h"
#include "util/text.h"
#include "util/units.h"

static bool force(struct attempts *attempts, const struct side *side)
{
    const struct subject *subject = attempts->subject;
    const struct side *rival = side == &subject->own ? &subject->other : &subject->own;

    if (!trial_offers(attempts->study, rival->settings, side->implementation) ||
        attempts_propose(attempts, text_format("algorithm=%s", side->implementation)) !=
            PROPOSAL_ADDED)
        return false;
    if (side == subject_slow(subject))
        attempts->items[attempts->count - 1].slowdown = 1 + 1 / work_ratio(subject, false);
    return true;
}

/* Only an implementation that a side already runs: a third would say nothing about these two. */
void control_implementation(struct attempts *attempts)
{
    const struct subject *subject = attempts->subject;

    if (subject->own.torch && subject->other.torch)
        attempts_propose(attempts, "algorithm=native");
    else if (subject->kind == CONTRAST_POINTS && subject->own.settings->layer_count == 1 &&
             subject->other.settings->layer_count == 1 &&
             subject->own.library == subject->other.library &&
             !force(attempts, subject_fast(subject)))
        force(attempts, subject_slow(subject));
}

void control_subnormals(struct attempts *attempts)
{
    attempts_propose(attempts, "ftz=yes");
}

/* A sweep is also a long pause, so where the sides differ in their pause the quick flush is used.
 */
void control_cache(struct attempts *attempts)
{
    const struct settings *own = attempts->subject->own.settings,
                          *other = attempts->subject->other.settings;
    bool quick = own->idle != other->idle && own->flush != FLUSH_ALL && other->flush != FLUSH_ALL;

    if (attempts_propose(attempts, quick ? "flush=data" : "flush=all") == PROPOSAL_IDENTICAL)
        attempts_propose_dilution(attempts);
}

static const char *keeping_addresses(const struct settings *settings)
{
    return settings->refresh_mode == REFRESH_ALLOCATE ? "allocator=pool refresh_mode=fill"
                                                      : "allocator=pool";
}

void control_page_faults(struct attempts *attempts)
{
    const struct subject *subject = attempts->subject;

    /* No allocator spares a buffer its first touch. */
    if (subject->kind != CONTRAST_FIRST &&
        attempts_propose_each(attempts, keeping_addresses(subject->own.settings),
                              keeping_addresses(subject->other.settings)) == PROPOSAL_IDENTICAL)
        attempts_propose(attempts, "allocator=pool");
}

/* Either nobody gives up the core, or everybody pauses as long as the longer side did. */
void control_idle(struct attempts *attempts)
{
    const struct side *own = &attempts->subject->own, *other = &attempts->subject->other;
    double longest = fmax(fmax(own->evidence.gap, other->evidence.gap),
                          fmax(own->evidence.refresh_gap, other->evidence.refresh_gap));
    double idle = fmax(own->settings->idle, other->settings->idle);
    /* Rounded up to two figures. */
    double step = pow(10, floor(log10(longest)) - 1),
           wait = longest > 2 * idle ? ceil(longest / step) * step : idle;

    enum proposal spinning =
        own->gpu || idle == 0 ? PROPOSAL_USELESS : attempts_propose(attempts, "idle_mode=spin");
    enum proposal waiting = attempts_propose(
        attempts, text_format("idle=%s %s", units_exact(wait), idle > 0 ? "" : "idle_mode=spin"));
    if (waiting == PROPOSAL_IDENTICAL || spinning == PROPOSAL_IDENTICAL)
        attempts_propose_dilution(attempts);
}

void control_threads(struct attempts *attempts)
{
    if (attempts_propose(attempts, "threads=1 pin=yes") == PROPOSAL_ADDED)
        attempts->items[attempts->count - 1].slowdown =
            fmax(attempts->subject->own.evidence.busy_cores, 1);
}

void control_setup(struct attempts *attempts)
{
    if (attempts_propose(attempts, "setup=once") == PROPOSAL_USELESS &&
        times_a_new_process(attempts->subject))
        attempts_propose_warm_process(attempts);
}

void control_reorder(struct attempts *attempts)
{
    if (attempts_propose(attempts, "reorder=no") == PROPOSAL_USELESS)
        attempts_propose(attempts, "layout=nhwc");
}

void control_launch(struct attempts *attempts)
{
    const struct subject *subject = attempts->subject;
    const char *timer = subject->own.torch || subject->other.torch ? "timer=graph sync=each"
                                                                   : "timer=gated sync=each";

    if ((!subject->own.gpu || !subject->other.gpu ||
         attempts_propose(attempts, timer) != PROPOSAL_ADDED) &&
        subject->kind == CONTRAST_POINTS)
        attempts_propose_tiny_layer(attempts);
}

/* Zeros draw the least power, which leaves a device no reason to lower its clock. */
void control_clocks(struct attempts *attempts)
{
    attempts_propose(attempts, "data=zeros weights=zeros");
}

/* PyTorch has oneDNN convert plain tensors to its own layout and back, in every call. */
static const char *as_torch_drives_it(const struct side *torch)
{
    if (!text_starts_with(torch->implementation, "oneDNN"))
        return "output=allocate";
    return torch->settings->layout == LAYOUT_NCHW ? "output=allocate layout=any reorder=all"
                                                  : "output=allocate reorder=weights";
}

static const char *library_alone(const struct side *side)
{
    return text_format("backend=%s algorithm=%s %s", side->gpu ? "cudnn" : "onednn",
                       side->gpu && text_equal(side->settings->layers->algorithm, "benchmark")
                           ? "search"
                           : "heuristic",
                       as_torch_drives_it(side));
}

void control_framework(struct attempts *attempts)
{
    const struct side *own = &attempts->subject->own, *other = &attempts->subject->other;
    const struct settings *a = own->settings, *b = other->settings;

    if (own->torch != other->torch)
        attempts_propose_each(attempts, own->torch ? "" : as_torch_drives_it(other),
                              other->torch ? "" : as_torch_drives_it(own));
    if (own->torch != other->torch || a->mode != b->mode || a->grad != b->grad ||
        (a->timer != b->timer && !own->gpu))
        attempts_propose_tiny_layer(attempts);
    else if (!timer_find(a->timer)->needs_torch && !timer_find(b->timer)->needs_torch &&
             own->library == other->library)
        attempts_propose_each(attempts, text_format("mode=eager grad=no %s", library_alone(own)),
                              text_format("mode=eager grad=no %s", library_alone(other)));
}
