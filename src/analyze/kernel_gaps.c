#include "analyze/kernel_gaps.h"

#include <math.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"

/* If a CPU's traced time is off from the samples by this factor, it is mostly tracing overhead. */
static const double MOST_DISTORTION = 3;

/* A distorted trace of the fast side can misattribute at most that side's whole time. This is
 * harmless while that is under this fraction of the slow side's time. */
static const double MOST_MISPLACED = 0.4;

/* A CPU's speed may have changed since the trace, so that is scaled to the samples' time. */
static double scale_of(struct traced_side side)
{
    double traced = 0;

    for (size_t i = 0; i < side.ran->kernel_count; i++)
        traced += side.ran->kernels[i].seconds;
    return side.gpu ? 1 : side.time / traced;
}

static bool times_are_sound(struct traced_side slow, struct traced_side fast)
{
    return fabs(log(scale_of(slow))) < log(MOST_DISTORTION) &&
           (fabs(log(scale_of(fast))) < log(MOST_DISTORTION) ||
            (isfinite(scale_of(fast)) && fast.time < MOST_MISPLACED * slow.time));
}

double kernel_gap_excess(const struct kernel_gap *gap)
{
    return gap->seconds[SLOW_SIDE] - gap->seconds[FAST_SIDE];
}

static int costliest_first(const void *left, const void *right)
{
    const struct kernel_gap *a = left, *b = right;
    double first = kernel_gap_excess(a), second = kernel_gap_excess(b);

    return first != second ? (first < second) - (first > second)
                           : strcmp(a->use->name, b->use->name);
}

/* PyTorch's in-place operators, such as aten::relu_, count as the same as their plain forms. */
static const char *identity_of(const struct kernel_use *use)
{
    const char *symbol = use->symbol ? use->symbol : use->name;

    return text_slice(symbol, strlen(symbol) - (text_starts_with(symbol, "aten::") &&
                                                text_ends_with(symbol, "_")));
}

struct kernel_gaps kernel_gaps_find(struct traced_side slow, struct traced_side fast)
{
    const struct traced_side sides[] = {slow, fast};
    struct kernel_gaps gaps = {0};
    struct names names = {0};

    if (!slow.ran->kernel_count || !fast.ran->kernel_count || slow.gpu != fast.gpu)
        return gaps;
    gaps.items = NEW(struct kernel_gap, slow.ran->kernel_count + fast.ran->kernel_count);
    gaps.times_are_sound = times_are_sound(slow, fast);
    for (int side = 0; side < BOTH_SIDES; side++) {
        const struct implementation *ran = sides[side].ran;
        double scale = gaps.times_are_sound ? scale_of(sides[side]) : 1;

        for (const struct kernel_use *use = ran->kernels; use < ran->kernels + ran->kernel_count;
             use++) {
            struct kernel_gap *gap = &gaps.items[names_include(&names, identity_of(use))];

            gap->use = gap->use ? gap->use : use;
            gap->seconds[side] += scale * use->seconds;
            gap->calls[side] += use->calls;
        }
    }
    gaps.count = names.count;
    names_free(&names);
    qsort(gaps.items, gaps.count, sizeof *gaps.items, costliest_first);
    return gaps;
}
