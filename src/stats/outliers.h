/* Two tests that count the outliers at each end of sorted values. Neither removes any. */
#ifndef CX_STATS_OUTLIERS_H
#define CX_STATS_OUTLIERS_H

#include <stddef.h>

struct tails {
    size_t low, high;
};

/* Rosner's generalized extreme Studentized deviate test, two-sided, for up to `most` outliers. */
struct tails stats_outliers_esd(const double *sorted, size_t count, size_t most, double alpha);
/* The test's critical value when `count` values remain. */
double stats_esd_critical(size_t count, double alpha);
/* Tukey's fences: more than 1.5 interquartile ranges beyond a quartile. */
struct tails stats_outliers_tukey(const double *sorted, size_t count);

#endif
