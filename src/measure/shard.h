/* Divides a run among shards. A unit of work is one group of compared points in one replicate. The
 * units are numbered replicate by replicate, and each shard takes a consecutive range. */
#ifndef CX_MEASURE_SHARD_H
#define CX_MEASURE_SHARD_H

#include "run/run.h"

/* `groups` is from run_groups. */
size_t shard_count_groups(const struct run *run, const size_t *groups);
/* For each point, whether this run visits it in that replicate. The caller frees. */
bool *shard_points(const struct run *run, const size_t *groups, int64_t replicate);

#endif
