/* Chooses the order of visits and the seed of their data. Both depend only on the run's seed, the
 * replicate and the round. */
#ifndef CX_MEASURE_SCHEDULE_H
#define CX_MEASURE_SCHEDULE_H

#include "run/run.h"

/* Writes every point's number to `order`: groups of compared points in random order, and each
 * group's points in random order. `groups` is from run_groups. */
void schedule_round(const struct run *run, const size_t *groups, int64_t replicate, int64_t round,
                    size_t *order);
/* The same for all the points of a round, so that compared points see the same data. */
int64_t schedule_data_seed(const struct method *method, int64_t replicate, int64_t round);

#endif
