/* What each device kernel does to one element. The kernels only spread these over threads, so the
 * host can run, and test, the very same source. */
#ifndef CX_CUDNN_ELEMENTS_H
#define CX_CUDNN_ELEMENTS_H

#include "worker/generate.h"

enum element_type { ELEMENT_F32, ELEMENT_F16, ELEMENT_BF16 };
enum { BIAS_LANES = 1024 };

/* A dense tensor, seen as outer x channels x plane. */
struct array {
    void *data;
    uint64_t elements;
    uint64_t channels;
    uint64_t plane;
    uint32_t type;
    uint32_t channels_last;
};

/* The arguments of every kernel except cx_gate and cx_spin. */
struct kernel_arguments {
    struct array to;
    struct array from;
    struct recipe recipe;
    const uint64_t *indexes; /* to gather: a logical index into `from` for each element of `to` */
};

/* In pinned host memory that the device maps. */
struct signals {
    volatile uint32_t gate_open;
    volatile uint32_t gate_gave_up;
    volatile uint64_t spun_ns;
};

struct wait_arguments {
    struct signals *signals;
    uint64_t duration_ns;
};

CX_PORTABLE uint64_t array_position(const struct array *array, uint64_t logical)
{
    if (!array->channels_last)
        return logical;
    uint64_t within = logical % (array->channels * array->plane);
    return logical - within + within % array->plane * array->channels + within / array->plane;
}

CX_PORTABLE uint64_t array_logical(const struct array *array, uint64_t position)
{
    if (!array->channels_last)
        return position;
    uint64_t within = position % (array->channels * array->plane);
    return position - within + within % array->channels * array->plane + within / array->channels;
}

CX_PORTABLE float array_load(const struct array *array, uint64_t position)
{
    if (array->type == ELEMENT_F32)
        return ((const float *)array->data)[position];
    uint16_t bits = ((const uint16_t *)array->data)[position];
    return array->type == ELEMENT_F16 ? f16_to_float(bits) : bf16_to_float(bits);
}

CX_PORTABLE void array_store(const struct array *array, uint64_t position, float value)
{
    if (array->type == ELEMENT_F32)
        ((float *)array->data)[position] = value;
    else
        ((uint16_t *)array->data)[position] =
            array->type == ELEMENT_F16 ? f16_from_float(value) : bf16_from_float(value);
}

/* These four go by position in `to`, so that neighbouring threads write neighbouring memory. */
CX_PORTABLE void element_fill(const struct kernel_arguments *k, uint64_t position)
{
    array_store(&k->to, position, generate_value(&k->recipe, array_logical(&k->to, position)));
}

CX_PORTABLE void element_convert(const struct kernel_arguments *k, uint64_t position)
{
    array_store(&k->to, position,
                array_load(&k->from, array_position(&k->from, array_logical(&k->to, position))));
}

CX_PORTABLE void element_gather(const struct kernel_arguments *k, uint64_t position)
{
    array_store(&k->to, position,
                array_load(&k->from, array_position(&k->from, k->indexes[position])));
}

CX_PORTABLE void element_add_bias(const struct kernel_arguments *k, uint64_t position)
{
    uint64_t channel = (k->to.channels_last ? position : position / k->to.plane) % k->to.channels;

    array_store(&k->to, position, array_load(&k->to, position) + array_load(&k->from, channel));
}

/* One lane's share of the sum over a channel of `from`. */
CX_PORTABLE float element_bias_share(const struct kernel_arguments *k, uint64_t channel,
                                     uint64_t lane)
{
    const struct array *from = &k->from;
    float sum = 0;

    for (uint64_t i = lane; i < from->elements / from->channels; i += BIAS_LANES)
        sum += array_load(from, from->channels_last
                                    ? i * from->channels + channel
                                    : (i / from->plane * from->channels + channel) * from->plane +
                                          i % from->plane);
    return sum;
}

#endif
