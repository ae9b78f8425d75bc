#include "report/text/refresh.h"

#include <math.h>

#include "report/text/split.h"
#include "util/text.h"
#include "util/units.h"

static const char *setting_of(const struct run *run, const struct refresh_cost *cost)
{
    return run_describe(run, cost->points[0], run_axis(run, "refresh"));
}

static const char *judgement(const struct refresh_cost *cost)
{
    static const char *const judgements[] = {
        [VERDICT_INCONCLUSIVE] = "which the run cannot tell from nothing",
        [VERDICT_SAME] = "which is nothing that matters",
        [VERDICT_SLOWER] = "a real cost",
        [VERDICT_FASTER] = "a real gain",
        [VERDICT_INVALID] = "but the timer did not wait for the device",
    };

    if (cost->verdict == VERDICT_INCONCLUSIVE && (cost->ratio.low > 1 || cost->ratio.high < 1))
        return "which is real but may be below the threshold";
    if (cost->verdict == VERDICT_INCONCLUSIVE && !estimate_is_bounded(cost->ratio))
        return "but there are too few replicates to tell it from nothing";
    return judgements[cost->verdict];
}

const char *refresh_describe(const struct run *run, const struct refresh_cost *cost)
{
    const char *setting = setting_of(run, cost),
               *parts = split_describe(&cost->split, cost->verdict);
    const struct estimate *ratio = &cost->ratio, *seconds = &cost->seconds;
    bool bounded = estimate_is_bounded(*ratio);
    struct buffer text = {0};

    buffer_printf(&text, "%s refresh costs the next call %s",
                  *setting ? text_format("With %s, a", setting) : "A", units_time(seconds->value));
    if (bounded)
        buffer_printf(&text, " [%s, %s]", units_time(seconds->low), units_time(seconds->high));
    buffer_printf(&text, ", or %+.1f%%", 100 * (ratio->value - 1));
    if (bounded)
        buffer_printf(&text, " [%+.1f%%, %+.1f%%]", 100 * (ratio->low - 1),
                      100 * (ratio->high - 1));
    buffer_printf(&text, ", %s.%s%s", judgement(cost), parts ? " " : "", parts ? parts : "");
    return buffer_finish(&text);
}

const char *refresh_describe_ages(const struct run *run, const struct refresh_cost *cost)
{
    const char *setting = setting_of(run, cost);
    struct buffer text = {0};

    if (cost->ages < 2)
        return NULL;
    buffer_printf(&text, "%s calls after a refresh take, over the one before it:",
                  *setting ? text_format("With %s, the", setting) : "The");
    for (size_t age = 0; age < cost->ages; age++)
        buffer_printf(&text, " %.3f", cost->by_age[age].value);
    return buffer_finish(&text);
}
