/* Seeds, hashes and shuffles (SplitMix64). Workers need these too, so GSL cannot supply them. */
#ifndef CX_UTIL_RANDOM_H
#define CX_UTIL_RANDOM_H

#include <stddef.h>
#include <stdint.h>

uint64_t random_mix(uint64_t value);
/* An independent seed for each `purpose`. */
uint64_t random_derive(uint64_t seed, uint64_t purpose);
uint64_t random_hash(const void *bytes, size_t length);
uint64_t random_below(uint64_t *state, uint64_t bound);
void random_shuffle(uint64_t *state, size_t *items, size_t count);

#endif
