#include "stats/describe.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "util/mem.h"

enum { RADIX_FROM = 512, DIGITS = 256 };

/* The bits of a double, changed so that comparing them as integers orders the doubles. */
static uint64_t sort_key(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

/* GSL's heapsort thrashes the cache on millions of samples; this stays linear. */
static void radix_sort(double *values, size_t count)
{
    double *spare = mem_resize(NULL, count, sizeof *spare), *from = values, *to = spare;

    for (int shift = 0; shift < 64; shift += 8) {
        size_t next[DIGITS + 1] = {0};

        for (size_t i = 0; i < count; i++)
            next[(sort_key(from[i]) >> shift) % DIGITS + 1]++;
        for (size_t digit = 0; digit < DIGITS; digit++)
            next[digit + 1] += next[digit];
        for (size_t i = 0; i < count; i++)
            to[next[(sort_key(from[i]) >> shift) % DIGITS]++] = from[i];
        to = from;
        from = from == values ? spare : values;
    }
    free(spare);
}

double log_time(double seconds)
{
    static const double SHORTEST_TIME_S = 1e-12;

    return log(seconds < SHORTEST_TIME_S ? SHORTEST_TIME_S : seconds);
}

void stats_sort(double *values, size_t count)
{
    if (count >= RADIX_FROM)
        radix_sort(values, count);
    else
        gsl_sort(values, 1, count);
}

double stats_quantile(const double *sorted, size_t count, double fraction)
{
    return count ? gsl_stats_quantile_from_sorted_data(sorted, 1, count, fraction) : NAN;
}

double stats_median(const double *values, size_t count)
{
    double *scratch = mem_copy(values, count, sizeof *scratch);
    double median = count ? gsl_stats_median(scratch, 1, count) : NAN;

    free(scratch);
    return median;
}

double stats_mean(const double *values, size_t count)
{
    return count ? gsl_stats_mean(values, 1, count) : NAN;
}

double stats_trimmed_mean(const double *values, size_t count, double fraction)
{
    double *sorted = mem_copy(values, count, sizeof *sorted);

    stats_sort(sorted, count);
    double mean = count ? gsl_stats_trmean_from_sorted_data(fraction, sorted, 1, count) : NAN;
    free(sorted);
    return mean;
}

double stats_sd(const double *values, size_t count)
{
    return count > 1 ? gsl_stats_sd(values, 1, count) : NAN;
}

double stats_robust_sd(const double *values, size_t count)
{
    double *scratch = NEW(double, count),
           sd = count ? gsl_stats_mad(values, 1, count, scratch) : NAN;

    free(scratch);
    return sd;
}

double stats_lag1_autocorrelation(const double *values, size_t count)
{
    return count > 1 ? gsl_stats_lag1_autocorrelation(values, 1, count) : NAN;
}

void values_add(struct values *values, double value)
{
    if (!isnan(value))
        APPEND(values->items, values->count, value);
}

double values_take_median(struct values *values)
{
    double median = values->count ? gsl_stats_median(values->items, 1, values->count) : NAN;

    free(values->items);
    *values = (struct values){0};
    return median;
}
