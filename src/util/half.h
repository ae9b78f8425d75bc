/* 16-bit floats, rounded to nearest even. Integer arithmetic only, so that flush-to-zero cannot
 * change a result; host code and device kernels compile this same source. */
#ifndef CX_UTIL_HALF_H
#define CX_UTIL_HALF_H

#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define CX_PORTABLE static __host__ __device__ __forceinline__
#else
#define CX_PORTABLE static inline __attribute__((always_inline))
#endif

CX_PORTABLE uint32_t float_bits(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

CX_PORTABLE float float_from_bits(uint32_t bits)
{
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

CX_PORTABLE uint32_t shift_to_nearest_even(uint32_t bits, uint32_t shift)
{
    return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

CX_PORTABLE uint16_t bf16_from_float(float value)
{
    uint32_t bits = float_bits(value);

    if ((bits & 0x7fffffffU) > 0x7f800000U)
        return (uint16_t)(bits >> 16 | 0x40);
    return (uint16_t)shift_to_nearest_even(bits, 16);
}

CX_PORTABLE float bf16_to_float(uint16_t bits)
{
    return float_from_bits((uint32_t)bits << 16);
}

CX_PORTABLE uint16_t f16_from_float(float value)
{
    uint32_t sign = float_bits(value) >> 16 & 0x8000, size = float_bits(value) & 0x7fffffffU;
    uint32_t exponent = size >> 23;

    if (size > 0x7f800000U)
        return (uint16_t)(sign | 0x7e00);
    if (exponent > 127 + 15)
        return (uint16_t)(sign | 0x7c00);
    if (exponent >= 127 - 14)
        return (uint16_t)(sign | shift_to_nearest_even(size - (112U << 23), 13));
    if (exponent < 127 - 25)
        return (uint16_t)sign;
    return (uint16_t)(sign | shift_to_nearest_even((size & 0x7fffff) | 0x800000, 126 - exponent));
}

CX_PORTABLE float f16_to_float(uint16_t bits)
{
    uint32_t sign = (uint32_t)(bits & 0x8000) << 16, size = bits & 0x7fffU;

    if (size >= 0x7c00)
        return float_from_bits(sign | 0x7f800000U | size << 13);
    if (size >= 0x400)
        return float_from_bits(sign | ((size << 13) + (112U << 23)));
    return float_from_bits(sign | float_bits((float)size / 16777216.0F));
}

#endif
