/* modes: the samples, or whole visits, run at two distinct speeds. */
#include <math.h>

#include "analyze/findings/findings.h"
#include "stats/describe.h"
#include "stats/mixture.h"
#include "stats/serial.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

enum { SHORTEST_VISIT = 20, MOST_SAMPLES = 20000 };
static const double LEVEL_TRIM = 0.05, CAUTION_PER_LINGERING = 0.6, MOST_CAUTION = 25;

/* Evenly chosen samples of evenly chosen visits, each about its visit's mean: a median would jump
 * from one speed to the other. */
static double *gather(const struct subject *subject, size_t *count)
{
    size_t each = MIN(subject->length, MOST_SAMPLES),
           visits = MIN(subject->entries.count, MOST_SAMPLES / each);
    double *values = NEW(double, visits *each);

    for (size_t v = 0; v < visits; v++) {
        double *own = values + v * each;

        for (size_t i = 0; i < each; i++)
            own[i] = subject_residual(subject, v * subject->entries.count / visits,
                                      i * subject->length / each);
        double level = stats_trimmed_mean(own, each, LEVEL_TRIM);
        for (size_t i = 0; i < each; i++)
            own[i] -= level;
    }
    *count = visits * each;
    return values;
}

static bool report(struct search *search, const struct subject *subject, const double *values,
                   size_t count, bool across_visits)
{
    /* A series that lingers can dwell at two levels by chance. */
    double persistence = stats_persistence(values, count),
           lingering = 2 * persistence / (1 - persistence);
    struct mixture mixture = stats_find_mixture(
        values, count, log(search->points) + fmin(CAUTION_PER_LINGERING * lingering, MOST_CAUTION));
    double ratio = exp(mixture.high - mixture.low);

    if (mixture.high_share == 0 || log(ratio) < search->least_size)
        return false;
    search_add(search,
               (struct sighting){
                   FINDING_MODES, subject->id, ratio, NAN, .across_visits = across_visits,
                   .what = text_format("there are two speeds, with %s of the %s %s",
                                       units_percent(mixture.high_share),
                                       across_visits ? "visits" : "samples", search_phrase(ratio)),
                   .advice = "A median can jump between the two, so read the mean as well. A "
                             "shared core, a changing clock rate or "
                             "where the buffers lie are the usual causes."});
    return true;
}

void find_modes(struct search *search, struct subject *subject)
{
    if (!subject->spread_explained && subject->length >= SHORTEST_VISIT) {
        size_t count;
        double *values = gather(subject, &count);

        subject->spread_explained = report(search, subject, values, count, false);
        free(values);
    }
    if (!subject->spread_explained && !subject->levels_explained)
        subject->levels_explained =
            report(search, subject, subject->levels, subject->entries.count, true);
}
