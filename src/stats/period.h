/* Does a series repeat? Two tests, on ranks so that no tail can fool them: one for a spike at every
 * nth value, and one for a wave. */
#ifndef CX_STATS_PERIOD_H
#define CX_STATS_PERIOD_H

#include <stdbool.h>
#include <stddef.h>

struct period {
    double length; /* 0 if there is none */
    size_t phase;  /* the index of the first peak */
    double size;   /* a spike above the rest, or a wave from trough to crest */
    bool wave;
};

/* Noise gives a period with a probability of about `alpha`. Only the first 4,096 values are used,
 * and a period must fit into them five times. */
struct period stats_find_period(const double *series, size_t count, double alpha);

#endif
