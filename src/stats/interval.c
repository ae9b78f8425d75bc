#include "stats/interval.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

#include "stats/describe.h"

void stats_init(void)
{
    gsl_set_error_handler_off();
}

struct location stats_locate(const double *values, size_t count)
{
    return (struct location){stats_mean(values, count),
                             stats_sd(values, count) / sqrt((double)count), (double)count - 1};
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
