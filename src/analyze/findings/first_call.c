/* first_call: the first execution costs far more than the rest. */
#include <math.h>

#include "analyze/findings/findings.h"
#include "stats/describe.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

enum { FEWEST_REPLICATES = 3, FEWEST_OTHERS = 4 };
static const double LEAST_RATIO = 1.2, LEAST_SIGMAS = 6, LEAST_UNTIMED_RATIO = 3;

/* With replicates, they must agree. */
static double first_across_replicates(const struct search *search, const struct subject *subject)
{
    double *excesses = NEW(double, subject->entries.count),
           *replicates = NEW(double, subject->summary->replicates);
    size_t count = 0;

    for (struct entries rest = subject->entries; rest.count;) {
        struct entries replicate = entries_take_replicate(&rest);

        for (size_t i = 0; i < replicate.count; i++) {
            const struct visit *visit = replicate.items[i].visit;

            excesses[i] = log_time(visit->times[0]) - log_time(visit->times[visit->count - 1]);
        }
        replicates[count++] = stats_median(excesses, replicate.count);
    }
    struct location location = stats_locate(replicates, count);
    free(excesses);
    free(replicates);
    return location.centre > stats_half_width(location, 2 * search_alpha(search)) ? location.centre
                                                                                  : 0;
}

/* Without, the first sample must stand far above nearly all the others. */
static double first_against_the_rest(const struct subject *subject)
{
    const double *others = subject->profile + 1;
    size_t count = MIN(subject->length - 1, 10000), above = 0;
    double excess = subject->profile[0] - stats_median(others, count);

    for (size_t i = 0; i < count; i++)
        above += others[i] >= subject->profile[0];
    return count >= FEWEST_OTHERS && above <= count / 500 &&
                   excess > fmax(log(LEAST_RATIO), LEAST_SIGMAS * stats_robust_sd(others, count))
               ? excess
               : 0;
}

static void find_slow_first_sample(struct search *search, struct subject *subject)
{
    const struct settings *settings = &subject->point->settings;
    double excess = subject->summary->replicates >= FEWEST_REPLICATES
                        ? first_across_replicates(search, subject)
                        : 0;

    if (excess == 0)
        excess = first_against_the_rest(subject);
    if (excess < search->least_size)
        return;
    if (settings->warmup > 0 || settings->warmup_time > 0 || excess < log(LEAST_RATIO)) {
        find_slow_warmup(search, subject, (struct shape){SHAPE_STEP, -excess, 1});
        return;
    }
    subject->first_explained = true;
    double ratio = subject->summary->median.value > 0
                       ? subject->summary->first.value / subject->summary->median.value
                       : exp(excess);
    search_add(
        search,
        (struct sighting){
            FINDING_FIRST_CALL, subject->id, ratio, 0,
            .what = text_format("the first sample is %s times as slow as the rest (%s against %s)",
                                units_figure(ratio, 2), units_time(subject->summary->first.value),
                                units_time(subject->summary->median.value)),
            .advice = "It pays for loading code and touching memory, so whichever variant runs "
                      "first looks slowest. Warm up, or time it apart."});
}

void find_first_call(struct search *search, struct subject *subject)
{
    const struct summary *summary = subject->summary;
    double ratio = summary->first_call.value / summary->median.value;

    if (!subject->first_explained && !subject->point->settings.refresh && subject->length > 1)
        find_slow_first_sample(search, subject);
    if (ratio >= LEAST_UNTIMED_RATIO && isfinite(ratio) &&
        (subject->point->settings.warmup != 0 || subject->point->settings.warmup_time > 0 ||
         !subject->first_explained))
        search_add(
            search,
            (struct sighting){
                FINDING_FIRST_CALL, subject->id, ratio, 0, .minor = true,
                .what = text_format(
                    "a new process's first call, with its plan, takes %s, or %s times a later one",
                    units_time(summary->first_call.value), units_figure(ratio, 2)),
                .advice = "A script that times one call measures that instead; statistic = first "
                          "with warmup = 0 studies it."});
}
