#include "measure/schedule.h"

#include "util/mem.h"
#include "util/random.h"

enum purpose { FOR_ORDER, FOR_DATA };

static uint64_t seed_for(const struct method *method, enum purpose purpose, int64_t replicate,
                         int64_t round)
{
    uint64_t seed = random_derive((uint64_t)method->seed, purpose);

    return random_derive(random_derive(seed, (uint64_t)replicate), (uint64_t)round);
}

int64_t schedule_data_seed(const struct method *method, int64_t replicate, int64_t round)
{
    /* Keep 53 bits, which even a JSON library that stores numbers as doubles reads exactly. */
    return (int64_t)(seed_for(method, FOR_DATA, replicate, round) >> 11);
}

void schedule_round(const struct run *run, const size_t *groups, int64_t replicate, int64_t round,
                    size_t *order)
{
    uint64_t state = seed_for(&run->method, FOR_ORDER, replicate, round);
    size_t count = run->point_count;

    for (size_t i = 0; i < count; i++)
        order[i] = i;
    if (run->method.order == ORDER_SEQUENTIAL)
        return;
    size_t *shuffled = mem_copy(order, count, sizeof *order), *next = NEW(size_t, count);
    for (size_t i = 0; i < count; i++)
        next[groups[i]]++;
    /* The first shuffle orders the groups, and turns each one's size into its starting place in
     * `order`. The second orders the points within the groups. */
    random_shuffle(&state, shuffled, count);
    for (size_t i = 0, place = 0; i < count; i++) {
        size_t size = next[shuffled[i]];

        next[shuffled[i]] = place;
        place += size;
    }
    random_shuffle(&state, shuffled, count);
    for (size_t i = 0; i < count; i++)
        order[next[groups[shuffled[i]]]++] = shuffled[i];
    free(shuffled);
    free(next);
}
