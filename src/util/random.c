#include "util/random.h"

static const uint64_t GOLDEN_STEP = 0x9e3779b97f4a7c15U;

uint64_t random_mix(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

uint64_t random_derive(uint64_t seed, uint64_t purpose)
{
    return random_mix(random_mix(seed + GOLDEN_STEP) + (purpose + 1) * GOLDEN_STEP);
}

uint64_t random_hash(const void *bytes, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325U;

    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return random_mix(hash);
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    *state += GOLDEN_STEP;
    return random_mix(*state) % bound;
}

void random_shuffle(uint64_t *state, size_t *items, size_t count)
{
    for (; count > 1; count--) {
        size_t chosen = random_below(state, count), item = items[chosen];

        items[chosen] = items[count - 1];
        items[count - 1] = item;
    }
}
