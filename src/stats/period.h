/* Does a series repeat? One test looks for a spike at every nth value, and one for a wave. Both
 * work on ranks, so that a few extreme values cannot fool them. */
#ifndef CX_STATS_PERIOD_H
#define CX_STATS_PERIOD_H

#include <stdbool.h>
#include <stddef.h>

struct period {
    double length; /* 0 if there is none */
    size_t phase;  /* the index of the first peak */
    double size;   /* a spike's height above the rest, or a wave's from trough to crest */
    bool wave;
};

/* Noise gives a period with a probability of about `alpha`. Only the first 4,096 values are used,
 * and a period must fit into them five times. */
struct period stats_find_period(const double *series, size_t count, double alpha);

#endif
