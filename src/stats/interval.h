/* Student's t intervals from independent values, singly or as a family of intervals. */
#ifndef CX_STATS_INTERVAL_H
#define CX_STATS_INTERVAL_H

#include <stddef.h>

/* An estimate with its uncertainty. `error` is NaN where the data cannot show one. */
struct location {
    double centre;
    double error; /* the standard error of `centre` */
    double freedom;
    double bias; /* the largest possible bias, such as a timer's step; it widens the interval */
};

struct location stats_locate(const double *values, size_t count);
/* A mean that gives less weight to values with a large scatter, and leaves out `trimmed` values at
 * each end. The standard error comes from how much the values differ from each other, so it stays
 * valid even if the scatters are wrong. */
struct location stats_locate_weighted(const double *values, const double *scatters, size_t count,
                                      size_t trimmed);
/* a - b, for independent estimates, with Welch's degrees of freedom. */
struct location stats_difference(struct location a, struct location b);

/* The error rate at which each of `tests` must run for all to hold with this confidence (Sidak). */
double stats_family_alpha(double confidence, size_t tests);
/* Half the width of the two-sided interval that misses the truth with probability `alpha`. */
double stats_half_width(struct location location, double alpha);

/* GSL's default is to abort on an error; with this its functions return NaN instead. */
void stats_init(void);

#endif
