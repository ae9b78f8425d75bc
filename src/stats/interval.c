#include "stats/interval.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

#include "stats/describe.h"
#include "util/mem.h"

static const double COMMON_SCATTER = 0.5, MOST_ERRORS_MOVED = 2;
enum { FEWEST_TO_WEIGH = 8 };

void stats_init(void)
{
    gsl_set_error_handler_off();
}

struct location stats_locate(const double *values, size_t count)
{
    return (struct location){.centre = stats_mean(values, count),
                             .error = stats_sd(values, count) / sqrt((double)count),
                             .freedom = (double)count - 1};
}

struct weighted {
    double value, weight;
};

static int by_value(const void *left, const void *right)
{
    const struct weighted *a = left, *b = right;

    return (a->value > b->value) - (a->value < b->value);
}

/* The weights add up to 1. Without `scatters` they are equal. */
static struct weighted *weigh_and_sort(const double *values, const double *scatters, size_t count)
{
    /* Added to every scatter, so that one which is small by luck cannot take all the weight. */
    double common = scatters ? COMMON_SCATTER * stats_median(scatters, count) : 0, total = 0;
    struct weighted *items = NEW(struct weighted, count);

    for (size_t i = 0; i < count; i++) {
        items[i].value = values[i];
        items[i].weight =
            scatters && common > 0 ? 1 / (scatters[i] * scatters[i] + common * common) : 1;
        total += items[i].weight;
    }
    for (size_t i = 0; i < count; i++)
        items[i].weight /= total;
    qsort(items, count, sizeof *items, by_value);
    return items;
}

static struct location locate_trimmed(const double *values, const double *scatters, size_t count,
                                      size_t trimmed)
{
    struct weighted *items = weigh_and_sort(values, scatters, count);
    double n = (double)count, kept = n - 2 * (double)trimmed;
    double centre = 0, kept_weight = 0, pulled_mean = 0, squares = 0, variance = 0;

    for (size_t i = trimmed; i < count - trimmed; i++) {
        centre += items[i].weight * items[i].value;
        kept_weight += items[i].weight;
    }
    /* As in Yuen's test, a trimmed value still counts towards the spread, but as if it equalled the
     * nearest value that was kept. */
    for (size_t i = 0; i < count; i++) {
        items[i].value = items[CLAMP(i, trimmed, count - trimmed - 1)].value;
        pulled_mean += items[i].weight * items[i].value;
    }
    /* The jackknife's variance. `1 / squares` is the effective number of values. */
    for (size_t i = 0; i < count; i++) {
        double weight = items[i].weight;

        squares += weight * weight;
        variance += pow(weight * (items[i].value - pulled_mean) / (1 - weight), 2) * (n - 1) / n;
    }
    free(items);
    return (struct location){.centre = centre / kept_weight,
                             .error = sqrt(variance * n * (n - 1) / (kept * (kept - 1))),
                             .freedom = fmax(kept / n / squares - 1, 1)};
}

struct location stats_locate_weighted(const double *values, const double *scatters, size_t count,
                                      size_t trimmed)
{
    if (count < 2 * trimmed + 2)
        return stats_locate(values, count);
    struct location equal = locate_trimmed(values, NULL, count, trimmed);
    if (count < FEWEST_TO_WEIGH)
        return equal;
    /* Weights should only reduce noise. If they move the estimate further than noise could, the
     * values with little scatter really differ from the rest, and favouring them would be a
     * bias. */
    struct location weighted = locate_trimmed(values, scatters, count, trimmed);
    return fabs(weighted.centre - equal.centre) > MOST_ERRORS_MOVED * equal.error ? equal
                                                                                  : weighted;
}

struct location stats_difference(struct location a, struct location b)
{
    double first = a.error * a.error, second = b.error * b.error, both = first + second;
    double freedom = both > 0
                         ? both * both / (first * first / a.freedom + second * second / b.freedom)
                         : fmin(a.freedom, b.freedom);

    return (struct location){.centre = a.centre - b.centre,
                             .error = sqrt(both),
                             .freedom = fmin(a.freedom, b.freedom) >= 1 ? fmax(freedom, 1) : 0,
                             .bias = a.bias + b.bias};
}

double stats_family_alpha(double confidence, size_t tests)
{
    return -expm1(log(confidence) / (double)(tests ? tests : 1));
}

double stats_half_width(struct location location, double alpha)
{
    if (!(location.freedom >= 1) || isnan(location.error))
        return NAN;
    return location.bias + location.error * gsl_cdf_tdist_Qinv(alpha / 2, location.freedom);
}
