/* Joins the shards of one experiment. */
#ifndef CX_STORE_MERGE_H
#define CX_STORE_MERGE_H

#include "run/run.h"

/* `run` starts zeroed, and the caller frees it whatever this returns. Shards of another experiment,
 * or one given twice, are bad input. Missing or unfinished ones are CX_EFAIL, and `repairs` then
 * gets the command that finishes each. A directory without a run counts as a shard that never
 * began. */
int merge_shards(const struct names *directories, struct run *run, struct names *repairs,
                 struct error *err);

#endif
