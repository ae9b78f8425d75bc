/* Which visits are a shard's. The units of work are the pairs of a replicate and a group of
 * compared points, replicate by replicate, and each shard takes one stretch of them. */
#ifndef CX_MEASURE_SHARD_H
#define CX_MEASURE_SHARD_H

#include "run/run.h"

/* `groups` is from run_groups. */
size_t shard_count_groups(const struct run *run, const size_t *groups);
/* For each point, whether this run visits it in that replicate. The caller frees. */
bool *shard_points(const struct run *run, const size_t *groups, int64_t replicate);

#endif
