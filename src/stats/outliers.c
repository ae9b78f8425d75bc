#include "stats/outliers.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

#include "stats/describe.h"
#include "util/mem.h"

double stats_esd_critical(size_t count, double alpha)
{
    double n = (double)count, t = gsl_cdf_tdist_Qinv(alpha / (2 * n), n - 2);

    return (n - 1) * t / sqrt((n - 2 + t * t) * n);
}

struct step {
    double deviate;
    size_t low; /* values removed from the low end, this step's included */
};

struct tails stats_outliers_esd(const double *sorted, size_t count, size_t most, double alpha)
{
    struct tails found = {0};

    most = count < 3 ? 0 : MIN(most, count - 2);
    if (!most)
        return found;
    /* The sums are taken about the median, so that removing a value loses little precision. */
    double centre = sorted[count / 2];
    long double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += sorted[i] - centre;
        squares += (long double)(sorted[i] - centre) * (sorted[i] - centre);
    }
    struct step *steps = NEW(struct step, most);
    for (size_t i = 0, low = 0, high = count - 1; i < most && sorted[low] < sorted[high]; i++) {
        long double n = (long double)(count - i), mean = sum / n;
        double sd = (double)sqrtl(fmaxl(squares - n * mean * mean, 0) / (n - 1));
        double below = (double)(mean - (sorted[low] - centre)),
               above = (double)(sorted[high] - centre - mean);
        double removed = sorted[above >= below ? high-- : low++] - centre;

        steps[i] = (struct step){sd > 0 ? fmax(above, below) / sd : 0, low};
        sum -= removed;
        squares -= (long double)removed * removed;
    }
    /* The last step that exceeds its critical value decides, since outliers can mask each other.
     * Critical values fall from step to step, so the last one screens most steps cheaply. */
    double least_critical = stats_esd_critical(count - most + 1, alpha);
    for (size_t i = most; i-- > 0;) {
        if (steps[i].deviate > least_critical &&
            steps[i].deviate > stats_esd_critical(count - i, alpha)) {
            found = (struct tails){steps[i].low, i + 1 - steps[i].low};
            break;
        }
    }
    free(steps);
    return found;
}

struct tails stats_outliers_tukey(const double *sorted, size_t count)
{
    double lower = stats_quantile(sorted, count, 0.25), upper = stats_quantile(sorted, count, 0.75);
    double reach = 1.5 * (upper - lower);
    struct tails found = {0};

    while (found.low < count && sorted[found.low] < lower - reach)
        found.low++;
    while (found.high < count && sorted[count - 1 - found.high] > upper + reach)
        found.high++;
    return found;
}
