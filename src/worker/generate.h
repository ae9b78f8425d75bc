/* Test data. An element is a pure function of the recipe and its logical index, so every layout,
 * back end and device holds the same values. Host code and device kernels compile this source. */
#ifndef CX_WORKER_GENERATE_H
#define CX_WORKER_GENERATE_H

#include <math.h>

#include "util/half.h"

enum pattern { PATTERN_CONSTANT, PATTERN_NORMAL, PATTERN_UNIFORM, PATTERN_IMAGENET, PATTERN_TINY };

struct recipe {
    uint64_t seed;
    uint64_t channel_elements; /* imagenet: one channel of one image */
    uint32_t channels;
    uint32_t pattern;
    float scale;       /* the constant, or the normal's standard deviation */
    uint32_t tiny_f16; /* subnormal in f16's range, not in that of f32 and bf16 */
};

CX_PORTABLE uint32_t generate_hash(uint32_t value)
{
    value = (value ^ value >> 16) * 0x7feb352dU;
    value = (value ^ value >> 15) * 0x846ca68bU;
    return value ^ value >> 16;
}

CX_PORTABLE uint32_t generate_bits(uint64_t seed, uint64_t index)
{
    uint32_t block = (uint32_t)(seed >> 32) + (uint32_t)(index >> 32) * 0x9e3779b9U;

    return generate_hash(generate_hash((uint32_t)index + (uint32_t)seed) ^ block);
}

/* In (0, 1). */
CX_PORTABLE float generate_uniform(uint32_t bits)
{
    return ((float)(int32_t)(bits >> 9) + 0.5F) / 8388608.0F;
}

/* Box and Muller's transform. Short series stand in for log and sin, good to 1e-5, because a
 * compiler can vectorise them and the fill is a large part of a short visit. */
CX_PORTABLE float generate_normal(uint32_t bits)
{
    uint32_t shifted = float_bits(generate_uniform(bits)) + 0x004afb0dU; /* splits at sqrt(2) */
    float exponent = (float)((int32_t)(shifted >> 23) - 127);
    float mantissa = float_from_bits((shifted & 0x7fffff) + 0x3f3504f3U);
    float s = (mantissa - 1) / (mantissa + 1), ss = s * s;
    float logarithm = 0.69314718F * exponent + s * (2 + ss * (0.66666667F + ss * 0.4F));

    float angle = 3.14159265F * (generate_uniform(generate_hash(bits + 0x9e3779b9U)) - 0.5F);
    float aa = angle * angle;
    float tail = 8.3333333e-3F + aa * (-1.9841270e-4F + aa * 2.7557319e-6F);
    return sqrtf(-2 * logarithm) * angle * (1 + aa * (-0.16666667F + aa * tail));
}

/* Seven random bits survive rounding to bf16 or f16, so every value stays subnormal, none zero. */
CX_PORTABLE float generate_tiny(uint32_t bits, uint32_t for_f16)
{
    uint32_t sign = bits & 0x80000000U, steps = 1 + (bits & 0xffff) % 127;

    return for_f16 ? f16_to_float((uint16_t)(sign >> 16 | steps << 3))
                   : float_from_bits(sign | steps << 16);
}

/* Scaled and shifted by the statistics of ImageNet's red, green and blue, in turn. */
CX_PORTABLE float generate_imagenet(uint32_t bits, uint32_t channel)
{
    uint32_t colour = channel % 3;
    float deviation = colour == 0 ? 0.229F : colour == 1 ? 0.224F : 0.225F;
    float mean = colour == 0 ? 0.485F : colour == 1 ? 0.456F : 0.406F;

    return mean + deviation * generate_normal(bits);
}

CX_PORTABLE float generate_value(const struct recipe *recipe, uint64_t index)
{
    uint32_t bits = generate_bits(recipe->seed, index);

    switch (recipe->pattern) {
    case PATTERN_NORMAL:
        return recipe->scale * generate_normal(bits);
    case PATTERN_UNIFORM:
        return generate_uniform(bits);
    case PATTERN_IMAGENET:
        return generate_imagenet(bits,
                                 (uint32_t)(index / recipe->channel_elements % recipe->channels));
    case PATTERN_TINY:
        return generate_tiny(bits, recipe->tiny_f16);
    default:
        return recipe->scale;
    }
}

#endif
