#include "stats/interval.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

#include "stats/describe.h"

static const double COMMON_SCATTER = 0.5;
enum { FEWEST_TO_WEIGH = 8 };

static double weight_of(double scatter, double common)
{
    return 1 / (scatter * scatter + common * common);
}

void stats_init(void)
{
    gsl_set_error_handler_off();
}

struct location stats_locate(const double *values, size_t count)
{
    return (struct location){stats_mean(values, count),
                             stats_sd(values, count) / sqrt((double)count), (double)count - 1};
}

struct location stats_locate_weighted(const double *values, const double *scatters, size_t count)
{
    /* Added to every scatter, so that one which is small by luck cannot take all the weight. */
    double common = COMMON_SCATTER * stats_median(scatters, count);
    double total = 0, centre = 0, squares = 0, variance = 0, n = (double)count;

    if (count < FEWEST_TO_WEIGH || !(common > 0))
        return stats_locate(values, count);
    for (size_t i = 0; i < count; i++)
        total += weight_of(scatters[i], common);
    for (size_t i = 0; i < count; i++)
        centre += weight_of(scatters[i], common) / total * values[i];
    /* The jackknife's variance, with the degrees of freedom of as many equal weights. */
    for (size_t i = 0; i < count; i++) {
        double weight = weight_of(scatters[i], common) / total;

        squares += weight * weight;
        variance += pow(weight * (values[i] - centre) / (1 - weight), 2) * (n - 1) / n;
    }
    return (struct location){centre, sqrt(variance), fmax(1 / squares - 1, 1)};
}

struct location stats_difference(struct location a, struct location b)
{
    double first = a.error * a.error, second = b.error * b.error, both = first + second;
    double freedom = both > 0
                         ? both * both / (first * first / a.freedom + second * second / b.freedom)
                         : fmin(a.freedom, b.freedom);

    return (struct location){a.centre - b.centre, sqrt(both),
                             fmin(a.freedom, b.freedom) >= 1 ? fmax(freedom, 1) : 0};
}

double stats_family_alpha(double confidence, size_t tests)
{
    return -expm1(log(confidence) / (double)(tests ? tests : 1));
}

double stats_half_width(struct location location, double alpha)
{
    if (!(location.freedom >= 1) || isnan(location.error))
        return NAN;
    return location.error * gsl_cdf_tdist_Qinv(alpha / 2, location.freedom);
}
