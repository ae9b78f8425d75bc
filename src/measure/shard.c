#include "measure/shard.h"

#include "util/mem.h"

size_t shard_count_groups(const struct run *run, const size_t *groups)
{
    size_t count = 0;

    for (size_t i = 0; i < run->point_count; i++)
        count += groups[i] == i;
    return count;
}

bool *shard_points(const struct run *run, const size_t *groups, int64_t replicate)
{
    const struct provenance *provenance = &run->provenance;
    bool *own = NEW(bool, run->point_count);
    int64_t count = (int64_t)shard_count_groups(run, groups), unit = replicate * count;

    /* At most 1e5 groups of 1e6 replicates, times SHARDS_MAX, so this cannot overflow. */
    for (size_t i = 0; i < run->point_count; i++)
        own[i] = !provenance->shard ||
                 (groups[i] == i ? unit++ * provenance->shards / (count * run->method.replicates) ==
                                       provenance->shard - 1
                                 : own[groups[i]]);
    return own;
}
