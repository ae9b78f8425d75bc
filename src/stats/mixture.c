/* Two normal components are fitted to a histogram. They count as two levels if a real valley lies
 * between them, or if two copies of one hump fit far better than any single skewed hump does. */
#include "stats/mixture.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_multimin.h>
#include <math.h>
#include <stdbool.h>

#include "stats/describe.h"
#include "util/mem.h"

enum { FEWEST_VALUES = 40, BINS = 128, EM_STEPS = 40, SIMPLEX_STEPS = 150 };
static const double TAIL = 0.04, LEAST_SHARE = 0.08, LEAST_SEPARATION = 2.5;
static const double LEAST_GAIN = 10, LEAST_VALLEY_Z = 4, DEEPEST_FLANK = 0.6;

/* Positions are in bins, and bin i is centred on i. */
struct histogram {
    double counts[BINS], total;
};

struct fit {
    double mean[2], sd[2], share[2], likelihood;
};

/* Of the standard normal distribution. The fits spend most of their time here, so their loops skip
 * empty bins and avoid dividing. */
static double normal_density(double z)
{
    return exp(-0.5 * z * z) * (1 / sqrt(2 * M_PI));
}

/* Expectation-maximisation, starting from a hard split. */
static struct fit fit_two(const struct histogram *histogram, int split)
{
    struct fit fit = {0};
    double upper[BINS];

    for (int i = 0; i < BINS; i++)
        upper[i] = i >= split;
    for (int step = 0; step < EM_STEPS; step++) {
        for (int k = 0; k < 2; k++) {
            double n = 1e-9, sum = 0, squares = 0;

            for (int i = 0; i < BINS; i++) {
                double weight = histogram->counts[i] * (k ? upper[i] : 1 - upper[i]);

                n += weight;
                sum += weight * i;
                squares += weight * i * i;
            }
            fit.mean[k] = sum / n;
            fit.sd[k] = sqrt(fmax(squares / n - fit.mean[k] * fit.mean[k], 0.25));
            fit.share[k] = n / histogram->total;
        }
        const double scale[] = {1 / fit.sd[0], 1 / fit.sd[1]};
        for (int i = 0; i < BINS; i++) {
            if (histogram->counts[i] == 0)
                continue;
            double low = fit.share[0] * scale[0] * normal_density((i - fit.mean[0]) * scale[0]);
            double high = fit.share[1] * scale[1] * normal_density((i - fit.mean[1]) * scale[1]);
            double both = low + high + 1e-300;

            upper[i] = high / both;
            fit.likelihood += step == EM_STEPS - 1 ? histogram->counts[i] * log(both) : 0;
        }
    }
    return fit;
}

/* The log-likelihood of the best log-normal hump that starts at `origin`. An origin left of the
 * bins gives a hump with a tail to the right, and the other way round. */
static double fit_hump(const struct histogram *histogram, double origin)
{
    double sum = 0, squares = 0, n = histogram->total;

    for (int i = 0; i < BINS; i++) {
        double x = log(fabs(i - origin));

        sum += histogram->counts[i] * x;
        squares += histogram->counts[i] * x * x;
    }
    return -n / 2 * (log(2 * M_PI * (squares / n - sum * sum / (n * n))) + 1) - sum;
}

static double best_hump(const struct histogram *histogram)
{
    double best = -INFINITY;

    for (int i = 0; i < 16; i++)
        best = fmax(best, fmax(fit_hump(histogram, -pow(1.7, i)),
                               fit_hump(histogram, BINS - 1 + pow(1.7, i))));
    return best;
}

static double count_near(const struct histogram *histogram, int centre, int reach)
{
    double count = 0;

    for (int i = MAX(centre - reach, 0); i <= MIN(centre + reach, BINS - 1); i++)
        count += histogram->counts[i];
    return count;
}

/* Whether the emptiest stretch between the components is well below the lower of the two peaks. */
static bool has_valley(const struct histogram *histogram, const struct fit *fit, double z)
{
    int reach = (int)fmax((fit->mean[1] - fit->mean[0]) / 6, 1), valley = (int)fit->mean[0];
    double peaks[2] = {0};

    for (int i = valley; i <= (int)fit->mean[1]; i++)
        valley =
            count_near(histogram, i, reach) < count_near(histogram, valley, reach) ? i : valley;
    for (int i = 0; i < BINS; i++)
        peaks[i > valley] = fmax(peaks[i > valley], count_near(histogram, i, reach));
    double floor = count_near(histogram, valley, reach), peak = fmin(peaks[0], peaks[1]);
    return floor < DEEPEST_FLANK * peak && peak - floor > z * sqrt(peak + floor);
}

enum { CENTRE, LOG_SD, SKEW, GAP, LOGIT_SHARE, TWIN_PARAMETERS };

/* A log-normal hump with its median at 0 and, where it has no skew, a standard deviation of 1. */
static double skewed_density(double x, double skew)
{
    double stretch = 1 + skew * x;

    return stretch > 0 ? normal_density(fabs(skew) < 1e-9 ? x : log(stretch) * (1 / skew)) / stretch
                       : 0;
}

static double twin_misfit(const gsl_vector *parameters, void *context)
{
    const struct histogram *histogram = context;
    const double *p = parameters->data;
    double scale = exp(-p[LOG_SD]), share = 1 / (1 + exp(-p[LOGIT_SHARE])), misfit = 0;
    double lower[BINS], upper[BINS];

    /* Separate short loops let the processor work on several bins at once. */
    for (int i = 0; i < BINS; i++)
        lower[i] = histogram->counts[i] > 0 ? skewed_density((i - p[CENTRE]) * scale, p[SKEW]) : 0;
    for (int i = 0; i < BINS; i++)
        upper[i] = histogram->counts[i] > 0
                       ? skewed_density((i - p[CENTRE] - p[GAP]) * scale, p[SKEW])
                       : 0;
    for (int i = 0; i < BINS; i++)
        if (histogram->counts[i] > 0)
            misfit -= histogram->counts[i] *
                      log(((1 - share) * lower[i] + share * upper[i]) * scale + 1e-9);
    return misfit;
}

/* The same skewed hump twice, as one source of noise on top of two levels would give. */
static struct fit fit_twins(const struct histogram *histogram, const struct fit *start)
{
    double p[] = {start->mean[0], log(start->sd[0]), 0.1, start->mean[1] - start->mean[0],
                  log(start->share[1] / start->share[0])};
    double steps[] = {2, 0.2, 0.1, 4, 0.4};
    gsl_vector_view first = gsl_vector_view_array(p, TWIN_PARAMETERS),
                    step = gsl_vector_view_array(steps, TWIN_PARAMETERS);
    gsl_multimin_function function = {twin_misfit, TWIN_PARAMETERS, (void *)histogram};
    gsl_multimin_fminimizer *search =
        gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, TWIN_PARAMETERS);
    int status = gsl_multimin_fminimizer_set(search, &function, &first.vector, &step.vector);

    for (int i = 0; i < SIMPLEX_STEPS && status == GSL_SUCCESS; i++)
        status = gsl_multimin_fminimizer_iterate(search);
    gsl_vector_memcpy(&first.vector, search->x);
    double share = 1 / (1 + exp(-p[LOGIT_SHARE])), sd = exp(p[LOG_SD]) * (1 + p[SKEW] * p[SKEW]);
    struct fit twins = {{p[CENTRE], p[CENTRE] + p[GAP]},
                        {sd, sd},
                        {1 - share, share},
                        status == GSL_SUCCESS ? -search->fval : -INFINITY};
    gsl_multimin_fminimizer_free(search);
    return twins;
}

static bool lie_apart(const struct fit *fit, double separation)
{
    double pooled =
        sqrt(fit->share[0] * fit->sd[0] * fit->sd[0] + fit->share[1] * fit->sd[1] * fit->sd[1]);

    return fmin(fit->share[0], fit->share[1]) >= LEAST_SHARE &&
           fit->mean[1] - fit->mean[0] >= separation * pooled;
}

/* Replaces `*fit` by the fit of twin humps, if it has to try those. */
static bool is_two_levels(const struct histogram *histogram, struct fit *fit, double caution)
{
    if (!lie_apart(fit, LEAST_SEPARATION / 2))
        return false;
    if (lie_apart(fit, LEAST_SEPARATION) &&
        has_valley(histogram, fit, sqrt(LEAST_VALLEY_Z * LEAST_VALLEY_Z + 2 * caution)))
        return true;
    double hump = best_hump(histogram),
           needed = caution + LEAST_GAIN * fmax(histogram->total / 1000, 1);
    if (fit->likelihood < hump - needed / 2)
        return false;
    double free_widths = fit->likelihood;
    *fit = fit_twins(histogram, fit);
    /* If two normals of different widths fit much better than twins, it is one hump with a tail. */
    return lie_apart(fit, LEAST_SEPARATION) && fit->likelihood > hump + needed &&
           fit->likelihood > free_widths - needed / 2;
}

struct mixture stats_find_mixture(const double *values, size_t count, double caution)
{
    static const double splits[] = {0.5, 0.85};
    struct histogram histogram = {0};
    struct fit best = {.likelihood = -INFINITY};

    if (count < FEWEST_VALUES)
        return (struct mixture){0};
    double *sorted = mem_copy(values, count, sizeof *sorted);
    stats_sort(sorted, count);
    /* Far tails are left out, but not so much that a cut edge could pass for a second hump. */
    double inner_low = stats_quantile(sorted, count, TAIL),
           inner_high = stats_quantile(sorted, count, 1 - TAIL);
    double low = fmax(sorted[0], inner_low - (inner_high - inner_low) / 3);
    double width =
        (fmin(sorted[count - 1], inner_high + (inner_high - inner_low) / 3) - low) / (BINS - 1);
    for (size_t i = 0; width > 0 && i < count; i++) {
        double bin = round((sorted[i] - low) / width);

        if (bin >= 0 && bin < BINS) {
            histogram.counts[(int)bin]++;
            histogram.total++;
        }
    }
    for (size_t i = 0; width > 0 && i < COUNT_OF(splits); i++) {
        struct fit fit =
            fit_two(&histogram,
                    (int)fmax(round((stats_quantile(sorted, count, splits[i]) - low) / width), 1));

        best = fit.likelihood > best.likelihood ? fit : best;
    }
    free(sorted);
    if (!(width > 0) || !is_two_levels(&histogram, &best, caution))
        return (struct mixture){0};
    return (struct mixture){low + width * best.mean[0], low + width * best.mean[1], best.share[1]};
}
