/* Do the values gather round two levels, rather than round one with a tail? */
#ifndef CX_STATS_MIXTURE_H
#define CX_STATS_MIXTURE_H

#include <stddef.h>

struct mixture {
    double low, high;
    double high_share; /* 0 if there is one level */
};

/* `caution` is a log-likelihood that is added to the thresholds, so more evidence is needed. */
struct mixture stats_find_mixture(const double *values, size_t count, double caution);

#endif
