/* Whether a control makes a difference shrink. */
#ifndef CX_ANALYZE_CONTRAST_H
#define CX_ANALYZE_CONTRAST_H

#include "model/evidence.h"

/* Appends one value for each finished replicate. */
void contrast_read(const struct contrast *contrast, struct readings *readings);
/* The interval misses with probability `alpha`. */
struct estimate contrast_ratio(const struct readings *readings, double alpha);
/* `sign` is that of the original log ratio. Readings of one run are `paired` by replicate. */
struct shrinkage contrast_judge(const struct readings *uncontrolled,
                                const struct readings *controlled, bool paired, double sign,
                                double alpha);
void readings_free(struct readings *readings);

#endif
