/* What the run itself says for or against each cause. */
#include <math.h>
#include <string.h>

#include "explain/causes.h"
#include "util/text.h"
#include "util/units.h"

static const double LIKELY = 0.9, POSSIBLE = 0.5, UNLIKELY = 0.2;
static const double LEAST_PAUSE_S = 50e-6, LEAST_FAULTS = 0.5, LEAST_CLOCK_RATIO = 1.01;

#define EITHER(subject, test) ((subject)->own.test || (subject)->other.test)
#define DIFFER(subject, key) ((subject)->own.settings->key != (subject)->other.settings->key)

double work_ratio(const struct subject *subject, bool of_bytes)
{
    double (*measure)(const struct settings *) = of_bytes ? settings_bytes : settings_flops;

    return measure(subject_slow(subject)->settings) / measure(subject_fast(subject)->settings);
}

struct lead suspect_work(const struct subject *subject)
{
    double operations = work_ratio(subject, false), bytes = work_ratio(subject, true);

    if (subject->kind != CONTRAST_POINTS)
        return (struct lead){0};
    if (operations <= 1 && bytes <= 1)
        return (struct lead){0, operations == 1 ? "the same on both sides"
                                                : "the slower side does less"};
    return (struct lead){
        LIKELY, text_format("the slower side does %s times the arithmetic, on %s times the bytes",
                            units_figure(operations, 3), units_figure(bytes, 3))};
}

/* Whether each layer of a chain runs something that the other side runs too. Under torch.compile
 * the name is a word longer and less exact. */
static bool runs_nothing_else(const struct side *side, const struct side *other)
{
    struct names layers = {0};
    bool same = true;

    names_split(&layers, side->implementation, ',');
    for (size_t i = 0; i < layers.count; i++) {
        const char *name = layers.items[i];

        name += text_starts_with(name, "then ") ? strlen("then ") : 0;
        name += text_starts_with(name, "compiled ") ? strlen("compiled ") : 0;
        if (side->settings->mode != other->settings->mode)
            same &= strstr(other->implementation, text_slice(name, strcspn(name, ": "))) != NULL;
        else
            same &= strstr(text_format(" %s,", other->implementation), text_format(" %s,", name)) !=
                    NULL;
    }
    names_free(&layers);
    return same;
}

struct lead suspect_implementation(const struct subject *subject)
{
    const struct side *slow = subject_slow(subject), *fast = subject_fast(subject);
    const char *through_torch = slow->torch ? slow->implementation : fast->implementation;

    if (runs_nothing_else(slow, fast) && runs_nothing_else(fast, slow))
        return (struct lead){0, strstr(slow->implementation, "compiled ") ||
                                        strstr(fast->implementation, "compiled ")
                                    ? "compiled code calls the same kind"
                                    : "the same on both sides"};
    /* PyTorch names the library, not its kernel, so these names say nothing. */
    if (slow->torch != fast->torch &&
        text_starts_with((slow->torch ? fast : slow)->library, through_torch))
        return (struct lead){0};
    return (struct lead){LIKELY, text_format("the slower side runs %s, and the faster %s",
                                             slow->implementation, fast->implementation)};
}

struct lead suspect_subnormals(const struct subject *subject)
{
    const struct side *slow = subject_slow(subject);
    const struct observations *seen = &slow->evidence;
    double share =
        fmax(fmax(seen->subnormal_weights, seen->subnormal_input), seen->subnormal_output);
    const char *tensor = share == seen->subnormal_weights ? "weights"
                         : share == seen->subnormal_input ? "input values"
                                                          : "output values";
    const char *source = share == seen->subnormal_weights ? slow->settings->weights
                         : share == seen->subnormal_input ? slow->settings->data
                                                          : NULL;

    if (slow->gpu || slow->settings->process.ftz)
        return (struct lead){0};
    if (isnan(share))
        return (struct lead){UNLIKELY};
    if (share == 0)
        return (struct lead){0, "there are none"};
    return (struct lead){
        1, text_format("%s of the %s%s are subnormal", units_percent(share), tensor,
                       source && source_named(source) == SOURCE_FILE ? text_format(" in %s", source)
                                                                     : "")};
}

struct lead suspect_cache(const struct subject *subject)
{
    bool disturbed = subject->kind == CONTRAST_REFRESH || DIFFER(subject, flush) ||
                     DIFFER(subject, refresh) || DIFFER(subject, refresh_mode) ||
                     DIFFER(subject, idle);

    if (!DIFFER(subject, flush) && subject->own.settings->flush == FLUSH_ALL &&
        !EITHER(subject, settings->ops_per_iter > 1))
        return (struct lead){0, "both sides are flushed already"};
    return (struct lead){disturbed ? LIKELY - 0.1 : UNLIKELY + 0.1};
}

struct lead suspect_page_faults(const struct subject *subject)
{
    double slow = subject_slow(subject)->evidence.page_faults,
           fast = subject_fast(subject)->evidence.page_faults;
    bool moves = EITHER(subject, settings->refresh) &&
                 EITHER(subject, settings->refresh_mode == REFRESH_ALLOCATE);

    /* A refresh's own faults are counted too, and a GPU's are not, so there the count cannot
     * decide. */
    if (moves || (EITHER(subject, gpu) && DIFFER(subject, allocator)))
        return (struct lead){POSSIBLE};
    if (EITHER(subject, gpu))
        return (struct lead){0};
    if (isnan(slow - fast))
        return (struct lead){UNLIKELY};
    if (slow - fast < LEAST_FAULTS)
        return (struct lead){0, "no more on the slower side"};
    return (struct lead){
        LIKELY + 0.05, text_format("the slower side takes %s page faults a call, and the faster %s",
                                   units_figure(slow, 2), units_figure(fast, 2))};
}

struct lead suspect_idle(const struct subject *subject)
{
    double own = subject->own.evidence.gap, other = subject->other.evidence.gap;

    if (subject->kind == CONTRAST_POINTS && DIFFER(subject, refresh)) {
        own = fmax(own, subject->own.evidence.refresh_gap);
        other = fmax(other, subject->other.evidence.refresh_gap);
    }
    if (fmax(own, other) < LEAST_PAUSE_S && !EITHER(subject, settings->idle > 0))
        return (struct lead){0, "neither side pauses"};
    if (fmax(own, other) < 2 * fmin(own, other) && !DIFFER(subject, idle_mode) &&
        !DIFFER(subject, refresh))
        return (struct lead){EITHER(subject, settings->idle > 0) ? UNLIKELY : 0,
                             "both sides pause alike"};
    return (struct lead){DIFFER(subject, idle) || DIFFER(subject, idle_mode) ? LIKELY : POSSIBLE,
                         text_format("%s follows a pause of %s, and %s one of %s",
                                     subject->own.label, units_time(own), subject->other.label,
                                     units_time(other))};
}

struct lead suspect_threads(const struct subject *subject)
{
    if (!EITHER(subject, settings->process.threads != 1) &&
        !EITHER(subject, settings->process.pin == false))
        return (struct lead){0};
    return (struct lead){
        DIFFER(subject, process.threads) || DIFFER(subject, process.pin) ? LIKELY : POSSIBLE};
}

bool times_a_new_process(const struct subject *subject)
{
    return subject->isolated &&
           (subject->kind == CONTRAST_FIRST || subject->statistic == STATISTIC_FIRST ||
            DIFFER(subject, warmup) || DIFFER(subject, warmup_time));
}

struct lead suspect_setup(const struct subject *subject)
{
    double planning = subject_slow(subject)->evidence.planning;

    if (EITHER(subject, settings->setup == SETUP_EACH))
        return (struct lead){
            1, isnan(planning)
                   ? NULL
                   : text_format("timed by itself, creating the slower side's plan takes %s",
                                 units_time(planning))};
    return times_a_new_process(subject)
               ? (struct lead){1, "a new process loads code, creates plans and touches memory for "
                                  "the first time"}
               : (struct lead){0};
}

struct lead suspect_reorder(const struct subject *subject)
{
    double converting = subject_slow(subject)->evidence.converting;

    /* The compiler converts to channels_last and back where it expects to gain. */
    if (!EITHER(subject, settings->reorder != REORDER_NO))
        return (struct lead){
            DIFFER(subject, mode) && EITHER(subject, settings->layout == LAYOUT_NCHW) ? POSSIBLE
                                                                                      : 0};
    return (struct lead){
        1, isnan(converting)
               ? NULL
               : text_format("timed by themselves, the slower side's conversions take %s",
                             units_time(converting))};
}

static bool sees_the_host(const struct side *side)
{
    return side->gpu && timer_find(side->settings->timer)->includes_launch;
}

struct lead suspect_launch(const struct subject *subject)
{
    if (DIFFER(subject, ops_per_iter) ||
        (EITHER(subject, gpu) && (DIFFER(subject, timer) || DIFFER(subject, sync))))
        return (struct lead){LIKELY};
    if (sees_the_host(&subject->own) || sees_the_host(&subject->other))
        return (struct lead){POSSIBLE + 0.1};
    return (struct lead){0, EITHER(subject, gpu) ? "the timer leaves it out" : NULL};
}

struct lead suspect_clocks(const struct subject *subject)
{
    double slow = subject_slow(subject)->evidence.clock_mhz,
           fast = subject_fast(subject)->evidence.clock_mhz;

    /* It is read once in a visit, so it cannot tell calls of one visit apart. */
    if (subject->kind == CONTRAST_REFRESH || subject->kind == CONTRAST_FIRST)
        return (struct lead){EITHER(subject, gpu) ? UNLIKELY : 0};
    if (!(fast > LEAST_CLOCK_RATIO * slow))
        return (struct lead){0, isnan(slow - fast) ? NULL : "no lower on the slower side"};
    return (struct lead){
        LIKELY, text_format("the slower side ran at %.0f MHz, and the faster at %.0f", slow, fast)};
}

struct lead suspect_framework(const struct subject *subject)
{
    if (!EITHER(subject, torch))
        return (struct lead){0};
    bool differs = subject->own.torch != subject->other.torch || DIFFER(subject, mode) ||
                   DIFFER(subject, grad) || DIFFER(subject, timer);
    return (struct lead){differs ? LIKELY : UNLIKELY + 0.05};
}
