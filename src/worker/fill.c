#include "worker/fill.h"

#include "util/mem.h"

#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* A power of two, so that all the indexes of a block share their upper 32 bits. */
enum { BLOCK = 1024 };

VECTORISED static void generate_block(const struct recipe *recipe, uint64_t first,
                                      float *restrict to)
{
    uint64_t seed = recipe->seed, upper = first & ~(uint64_t)UINT32_MAX;
    uint32_t lower = (uint32_t)first;
    float scale = recipe->scale;

    /* The common patterns get loops without branches. */
    if (recipe->pattern == PATTERN_NORMAL) {
        for (uint32_t i = 0; i < BLOCK; i++)
            to[i] = scale * generate_normal(generate_bits(seed, upper | (lower + i)));
    } else if (recipe->pattern == PATTERN_IMAGENET &&
               first % recipe->channel_elements + BLOCK <= recipe->channel_elements) {
        uint32_t channel = (uint32_t)(first / recipe->channel_elements % recipe->channels);
        for (uint32_t i = 0; i < BLOCK; i++)
            to[i] = generate_imagenet(generate_bits(seed, upper | (lower + i)), channel);
    } else {
        for (uint32_t i = 0; i < BLOCK; i++)
            to[i] = generate_value(recipe, first + i);
    }
}

static void narrow(const float *from, enum dtype dtype, void *to, size_t count)
{
    uint16_t *halves = to;

    if (dtype == DTYPE_F32) {
        memcpy(to, from, count * sizeof *from);
        return;
    }
    for (size_t i = 0; i < count; i++)
        halves[i] = dtype == DTYPE_F16 ? f16_from_float(from[i]) : bf16_from_float(from[i]);
}

void fill_host(const struct fill *fill, enum dtype dtype, void *to, size_t count)
{
    float block[BLOCK];

    if (fill->values) {
        narrow(fill->values, dtype, to, count);
        return;
    }
    for (size_t first = 0; first < count; first += BLOCK) {
        generate_block(&fill->recipe, first, block);
        narrow(block, dtype, (char *)to + first * dtype_bytes(dtype), MIN(count - first, BLOCK));
    }
}

void fill_widen(const void *from, enum dtype dtype, float *to, size_t count)
{
    const uint16_t *halves = from;

    if (dtype == DTYPE_F32) {
        memcpy(to, from, count * sizeof *to);
        return;
    }
    for (size_t i = 0; i < count; i++)
        to[i] = dtype == DTYPE_F16 ? f16_to_float(halves[i]) : bf16_to_float(halves[i]);
}
