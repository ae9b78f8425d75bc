#include "stats/period.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fft_real.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

#include "stats/describe.h"
#include "stats/serial.h"
#include "util/mem.h"

enum { FEWEST_VALUES = 20, MOST_VALUES = 4096, FEWEST_CYCLES = 5, PADDING = 4, NEIGHBOURS = 25 };

struct candidate {
    struct period period;
    double explained; /* a chi-square, so that a spike's and a wave's can be compared */
};

/* Replaces each value by the normal quantile of its rank. Equal values get the same score. */
static double *normal_scores(const double *series, size_t count)
{
    double *scores = NEW(double, count);
    size_t *order = NEW(size_t, count);

    gsl_sort_index(order, series, 1, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && series[order[end]] == series[order[first]])
            end++;
        double score = gsl_cdf_ugaussian_Pinv((double)(first + end) / 2 / (double)count);
        for (size_t i = first; i < end; i++)
            scores[order[i]] = score;
    }
    free(order);
    return scores;
}

/* Removes each score's dependence on the one before. The result is no longer normal, so it is
 * ranked again. */
static double *whitened_scores(const double *series, size_t count)
{
    double *fresh = normal_scores(series, count), persistence = stats_persistence(fresh, count);

    for (size_t i = count - 1; i > 0; i--)
        fresh[i] -= persistence * fresh[i - 1];
    fresh[0] *= sqrt(1 - persistence * persistence);
    double *scores = normal_scores(fresh, count), mean = stats_mean(scores, count);
    for (size_t i = 0; i < count; i++)
        scores[i] -= mean;
    free(fresh);
    return scores;
}

/* Tries every period and phase. The true period scores higher than its multiples, which cover fewer
 * of the spikes, and than its divisors, which mix them with ordinary values. */
static struct candidate find_spike(const double *scores, size_t count, double alpha)
{
    size_t longest = count / FEWEST_CYCLES;
    struct candidate best = {0};

    for (size_t length = 2; length <= longest; length++) {
        for (size_t phase = 0; phase < length; phase++) {
            double sum = 0, n = 0;

            for (size_t i = phase; i < count; i += length, n++)
                sum += scores[i];
            double explained = sum * sum / (n * (1 - n / (double)count));
            if (sum > 0 && explained > best.explained)
                best = (struct candidate){{(double)length, phase}, explained};
        }
    }
    double needed = gsl_cdf_ugaussian_Qinv(alpha / ((double)longest * (double)longest / 2));
    return best.explained > needed * needed ? best : (struct candidate){0};
}

/* Compares the highest peak of the periodogram with the level of the spectrum around it. */
static struct candidate find_wave(const double *scores, size_t count, double alpha)
{
    size_t size = 1;

    while (size < PADDING * count)
        size *= 2;
    double *power = NEW(double, size);
    memcpy(power, scores, count * sizeof *power);
    gsl_fft_real_radix2_transform(power, 1, size);
    size_t per_cycle = size / count, peak = FEWEST_CYCLES * size / count;
    for (size_t i = 1; i < size / 2; i++)
        power[i] = (power[i] * power[i] + power[size - i] * power[size - i]) / (double)count;
    /* Periods under 3.5 values are left to find_spike, which gives their length exactly. */
    for (size_t i = peak; i < size * 2 / 7; i++)
        peak = power[i] > power[peak] ? i : peak;

    /* The spectrum may fall steeply, so take as many neighbours below the peak as above it. */
    size_t reach = MIN(NEIGHBOURS * per_cycle, peak - 1), first = peak - reach;
    double level =
        fmax(stats_median(power + first, MIN(peak + reach, size / 2) - first) / M_LN2, 1);
    /* That level is itself an estimate, from this many independent values. */
    double known = (double)reach / (double)per_cycle * 2;
    double needed = known * expm1(log((double)count / alpha) / known);
    struct candidate found = {{(double)size / (double)peak, .wave = true}, 2 * power[peak]};
    bool significant = power[peak] / level > needed;
    free(power);
    return significant ? found : (struct candidate){0};
}

static void measure_spike(const double *series, size_t count, struct period *period)
{
    struct values peaks = {0}, others = {0};

    for (size_t i = 0; i < count; i++)
        values_add(i % (size_t)period->length == period->phase ? &peaks : &others, series[i]);
    period->size = values_take_median(&peaks) - values_take_median(&others);
}

static void measure_wave(const double *series, size_t count, struct period *period)
{
    double mean = stats_mean(series, count), cosine = 0, sine = 0;

    for (size_t i = 0; i < count; i++) {
        cosine += (series[i] - mean) * cos(2 * M_PI * (double)i / period->length);
        sine += (series[i] - mean) * sin(2 * M_PI * (double)i / period->length);
    }
    period->size = 4 * hypot(cosine, sine) / (double)count;
    period->phase = (size_t)lround(fmod(atan2(sine, cosine) / (2 * M_PI) + 1, 1) * period->length);
}

struct period stats_find_period(const double *series, size_t count, double alpha)
{
    count = MIN(count, MOST_VALUES);
    if (count < FEWEST_VALUES)
        return (struct period){0};
    double *scores = whitened_scores(series, count);
    struct candidate spike = find_spike(scores, count, alpha / 2),
                     wave = find_wave(scores, count, alpha / 2);

    free(scores);
    if (wave.explained > 1.2 * spike.explained) {
        measure_wave(series, count, &wave.period);
        return wave.period;
    }
    if (spike.explained > 0)
        measure_spike(series, count, &spike.period);
    return spike.period;
}
