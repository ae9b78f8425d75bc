/* Chooses which times of a comparison's two sides are paired with each other. */
#ifndef CX_ANALYZE_PAIRING_H
#define CX_ANALYZE_PAIRING_H

#include "analyze/paired.h"

/* Adds pairs for each round that both sides have. `warm_only` leaves out the rounds in which
 * either side's process was new. */
void pairing_collect(const struct index *index, const struct pair *pair, enum statistic statistic,
                     bool warm_only, struct paired_values *values);

#endif
