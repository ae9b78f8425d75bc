/* A figure with its interval. NaN is "unknown". */
#ifndef CX_RUN_ESTIMATE_H
#define CX_RUN_ESTIMATE_H

#include <stdbool.h>

struct estimate {
    double value, low, high;
};

struct estimate estimate_unknown(void);
/* A figure without an interval. */
struct estimate estimate_exact(double value);
/* False for an interval so wide that its ends mean nothing, as two replicates can give. It is then
 * printed as "[unbounded]". Also false where there is no interval. */
bool estimate_is_bounded(struct estimate estimate);
/* "12.3 us [12.1, 12.6]" */
const char *estimate_as_time(struct estimate time);
/* A ratio is always shown as the slower time over the faster, as in "1.20x faster [1.18, 1.22]". */
const char *estimate_as_times(struct estimate ratio);
/* For a ratio whose direction is in doubt, the interval alone: "1.02x faster to 1.14x slower". */
const char *estimate_as_range(struct estimate ratio);
/* How far the ratio is from 1, in half-widths of its interval. 0 if it has no interval. */
double estimate_clarity(struct estimate ratio);

#endif
