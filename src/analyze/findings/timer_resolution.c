/* timer_resolution: the timer's steps, or its own cost, are not small beside an interval. */
#include <math.h>

#include "analyze/findings/kind.h"
#include "stats/describe.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

extern const struct finding_kind timer_resolution_finding;

/* Enough samples to see a grid, and few enough to sort quickly. */
enum { FEWEST_SAMPLES = 20, MOST_SAMPLES = 2000 };
/* A step of this part of an interval is as large as the default threshold. */
static const double COARSE_SHARE = 0.01;
/* Reading the clock takes tens of nanoseconds, which is several percent of this. */
static const double SHORTEST_HOST_INTERVAL_S = 1e-6;
/* Values lie on a grid if few of them are distinct, and they miss its lines only by rounding. */
static const double FEW_DISTINCT = 0.25, GRID_SLACK = 0.05;

/* The step of which every value is a whole number; 0 if the values show none. */
static double find_tick(double *values, size_t count)
{
    double tick = INFINITY;
    size_t distinct = 1;

    stats_sort(values, count);
    for (size_t i = 1; i < count; i++) {
        if (values[i] - values[i - 1] > 1e-5 * values[i]) {
            tick = fmin(tick, values[i] - values[i - 1]);
            distinct++;
        }
    }
    if (count < FEWEST_SAMPLES || distinct < 2 || (double)distinct > FEW_DISTINCT * (double)count)
        return 0;
    for (size_t i = 0; i < count * 9 / 10; i++)
        if (fabs(remainder(values[i], tick)) > GRID_SLACK * tick)
            return 0;
    return tick;
}

static void find_timer_resolution(struct search *search, struct point_samples *samples)
{
    const struct settings *settings = &samples->point->settings;
    double operations = (double)MAX(settings->ops_per_iter, 1),
           interval = samples->summary->median.value * operations;
    double *values = NEW(double, MOST_SAMPLES);
    size_t count = 0;

    for (size_t v = 0; v < samples->entries.count; v++)
        for (size_t i = 0; i < samples->entries.items[v].visit->count && count < MOST_SAMPLES; i++)
            values[count++] = samples->entries.items[v].visit->times[i] * operations;
    double tick = find_tick(values, count);
    free(values);

    bool coarse = tick > 0 && tick >= COARSE_SHARE * interval;
    if (!coarse && !(timer_find(settings->timer)->reads_host_clock &&
                     interval < SHORTEST_HOST_INTERVAL_S && !samples->point->asynchronous))
        return;
    samples->spread_explained = samples->levels_explained = coarse;
    search_add(
        search,
        (struct sighting){
            .kind = &timer_resolution_finding,
            .point = samples->id,
            .effect = coarse ? 1 + tick / fmax(interval, tick) : NAN,
            .at = NAN,
            .what = coarse
                        ? text_format("the timer moves in steps of %s, and an interval is only %s",
                                      units_time(tick), units_time(interval))
                        : text_format("an interval of %s is little more than reading the clock",
                                      units_time(interval)),
            .advice = "Time more operations at once (ops_per_iter), and until then trust the mean "
                      "over the median."});
}

const struct finding_kind timer_resolution_finding = {
    .name = "timer_resolution",
    .manual = "The timer's step is at least 1% of an interval, or a host interval is under 1 us.",
    .rank = RANK_LIMITS_PRECISION,
    .find_in_point = find_timer_resolution,
};
