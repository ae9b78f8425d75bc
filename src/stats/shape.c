#include "stats/shape.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdbool.h>

#include "stats/describe.h"
#include "stats/serial.h"
#include "util/mem.h"

enum { FEWEST_VALUES = 8, MOST_VALUES = 2048, REACH = 5, SHORTEST_SEGMENT = 3 };
static const double CLIP_SIGMAS = 3, MOST_CLIPPED = 0.1, GRID_RATIO = 1.15;
/* A step, decay or ramp has one more parameter than a line: its place. So it must explain this many
 * noise variances more than the line does. */
static const double PRICE_OF_A_PLACE = 3;
static const double SOAKED_UP = 12;

struct fit {
    struct shape shape;
    double gain; /* the sum of squares that it explains */
};

double stats_shape_at(struct shape shape, double index)
{
    switch (shape.kind) {
    case SHAPE_STEP:
        return index >= shape.place ? shape.size : 0;
    case SHAPE_DECAY:
        return shape.size * (index > 20 * shape.place ? 1 : 1 - exp(-index / shape.place));
    case SHAPE_LINE:
    case SHAPE_RAMP:
        return shape.size * fmin(index / shape.place, 1);
    default:
        return 0;
    }
}

/* Pulls lone spikes in towards their neighbours' median. A lasting change of level is kept. */
static void clip_spikes(double *values, size_t count)
{
    double *local = NEW(double, count), *distances = NEW(double, count);

    for (size_t i = 0; i < count; i++) {
        size_t first = MAX(i, REACH) - REACH;

        local[i] = stats_median(values + first, MIN(i + REACH + 1, count) - first);
        distances[i] = fabs(values[i] - local[i]);
    }
    /* With many equal values, or two speeds, the median distance is nearly zero. Clipping to it
     * would turn chance streaks into levels, so only the furthest tenth may be moved. */
    stats_sort(distances, count);
    double reach = fmax(CLIP_SIGMAS * STATS_MAD_TO_SD * stats_quantile(distances, count, 0.5),
                        stats_quantile(distances, count, 1 - MOST_CLIPPED));
    for (size_t i = 0; i < count; i++)
        values[i] = CLAMP(values[i], local[i] - reach, local[i] + reach);
    free(local);
    free(distances);
}

/* Fits the size by least squares, and keeps the shape if it beats `*best`. The values' mean is
 * 0. */
static void try_shape(const double *values, size_t count, enum shape_kind kind, double place,
                      struct fit *best)
{
    struct shape unit = {kind, 1, place};
    double sum = 0, squares = 0, product = 0;

    for (size_t i = 0; i < count; i++) {
        double at = stats_shape_at(unit, (double)i);

        sum += at;
        squares += at * at;
        product += at * values[i];
    }
    squares -= sum * sum / (double)count;
    bool warms_up = kind == SHAPE_DECAY || kind == SHAPE_RAMP;
    if (product * product / squares > best->gain && (!warms_up || product < 0))
        *best = (struct fit){{kind, product / squares, place}, product * product / squares};
}

static struct fit fit_step(const double *values, size_t count)
{
    struct fit best = {0};
    double before = 0, n = (double)count;

    for (size_t i = 0; i + SHORTEST_SEGMENT <= count; before += values[i++]) {
        double weight = i < SHORTEST_SEGMENT ? 0 : n / ((double)i * (n - (double)i));

        if (before * before * weight > best.gain)
            best =
                (struct fit){{SHAPE_STEP, -before * weight, (double)i}, before * before * weight};
    }
    return best;
}

static struct shape fit_values(double *values, size_t count, double z)
{
    double *rest = NEW(double, count), n = (double)count;
    struct fit line = {0};

    clip_spikes(values, count);
    double mean = stats_mean(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] -= mean;
    struct fit placed = fit_step(values, count);
    for (int i = 0; pow(GRID_RATIO, i) <= n / 3; i++) {
        if (pow(GRID_RATIO, i) <= n / 7)
            try_shape(values, count, SHAPE_DECAY, pow(GRID_RATIO, i), &placed);
        if (pow(GRID_RATIO, i) >= SHORTEST_SEGMENT)
            try_shape(values, count, SHAPE_RAMP, pow(GRID_RATIO, i), &placed);
    }
    try_shape(values, count, SHAPE_LINE, n - 1, &line);

    for (size_t i = 0; i < count; i++)
        rest[i] =
            values[i] - stats_shape_at((placed.gain > line.gain ? placed : line).shape, (double)i);
    double noise = stats_long_run_variance(rest, count), variance = pow(stats_sd(rest, count), 2);
    struct fit best =
        placed.gain > line.gain + PRICE_OF_A_PLACE * noise || placed.gain > 1.5 * line.gain ? placed
                                                                                            : line;
    /* The noise is itself estimated, from only so many independent values. */
    double freedom = noise > 0 ? fmax(n * variance / noise - 3, 2) : n;
    /* With few of them, the fit has absorbed much of the noise, so the residuals understate it. */
    noise *= 1 + pow(SOAKED_UP / (freedom + 3), 2);
    double needed = gsl_cdf_tdist_Qinv(gsl_cdf_ugaussian_Q(z), freedom);
    free(rest);
    return best.gain > needed * needed * noise ? best.shape : (struct shape){0};
}

/* A step fitted to block medians is only known to a block. This finds its exact index. */
static double refine_step(const double *series, size_t count, struct shape step, size_t block)
{
    size_t rough = (size_t)step.place, first = rough - block, best = first;
    double midway = stats_median(series + first - block, block) + step.size / 2, score = 0,
           best_score = 0;

    for (size_t i = first; i < MIN(rough + block, count); i++) {
        score += (series[i] > midway) == (step.size > 0) ? -1 : 1;
        if (score > best_score) {
            best_score = score;
            best = i + 1;
        }
    }
    return (double)best;
}

/* A long series is fitted as the medians of its blocks. */
struct shape stats_fit_shape(const double *series, size_t count, double z)
{
    if (count < FEWEST_VALUES)
        return (struct shape){0};
    size_t block = (count + MOST_VALUES - 1) / MOST_VALUES, blocks = count / block;
    double *values = NEW(double, blocks);

    for (size_t i = 0; i < blocks; i++)
        values[i] = stats_median(series + i * block, block);
    struct shape shape = fit_values(values, blocks, z);
    free(values);
    shape.place *= (double)block;
    if (shape.kind == SHAPE_STEP && block > 1)
        shape.place = refine_step(series, count, shape, block);
    return shape;
}
