/* The device kernels' logic, run on the host from their own source. */
#include "support/unit.h"

#include "backend/cudnn/elements.h"
#include "worker/fill.h"

enum { IMAGES = 2, CHANNELS = 3, PLANE = 700, ELEMENTS = IMAGES * CHANNELS * PLANE };
static const struct recipe recipe = {42, PLANE, CHANNELS, PATTERN_IMAGENET};
static float first[ELEMENTS], second[ELEMENTS], logical[ELEMENTS];

static struct array filled(void *data, enum element_type type, bool channels_last)
{
    struct kernel_arguments arguments = {{data, ELEMENTS, CHANNELS, PLANE, type, channels_last},
                                         .recipe = recipe};

    fill_host(&(struct fill){recipe}, DTYPE_F32, logical, ELEMENTS);
    for (uint64_t position = 0; position < ELEMENTS; position++)
        element_fill(&arguments, position);
    return arguments.to;
}

TEST(a_fill_holds_the_hosts_values_in_either_layout)
{
    filled(first, ELEMENT_F32, false);
    filled(second, ELEMENT_F32, true);
    for (size_t i = 0; i < ELEMENTS; i++) {
        size_t image = i / PLANE / CHANNELS, channel = i / PLANE % CHANNELS;

        assert_near(first[i], logical[i], 1e-6);
        assert_near(second[(image * PLANE + i % PLANE) * CHANNELS + channel], logical[i], 1e-6);
    }
}

TEST(a_conversion_changes_layout_and_type_but_no_value)
{
    static const double steps[] = {
        [ELEMENT_F32] = 1e-6, [ELEMENT_F16] = 0x1p-11, [ELEMENT_BF16] = 0x1p-8};

    for (enum element_type type = ELEMENT_F32; type <= ELEMENT_BF16; type++) {
        struct kernel_arguments arguments = {{second, ELEMENTS, CHANNELS, PLANE},
                                             filled(first, type, true)};

        for (uint64_t position = 0; position < ELEMENTS; position++) {
            element_convert(&arguments, position);
            assert_near(second[position], logical[position],
                        steps[type] * fmax(fabsf(logical[position]), 1e-3));
        }
    }
}

TEST(the_bias_kernels_follow_the_channel)
{
    float bias[CHANNELS] = {10, 20, 30};

    for (int channels_last = 0; channels_last < 2; channels_last++) {
        struct kernel_arguments adding = {filled(first, ELEMENT_F32, channels_last),
                                          {bias, CHANNELS, 1, 1}};
        struct kernel_arguments summing = {adding.from, adding.to};
        double sums[CHANNELS] = {0};

        for (uint64_t position = 0; position < ELEMENTS; position++) {
            element_add_bias(&adding, position);
            sums[position / PLANE % CHANNELS] +=
                logical[position] + bias[position / PLANE % CHANNELS];
        }
        for (uint64_t channel = 0; channel < CHANNELS; channel++) {
            for (uint64_t lane = 0; lane < BIAS_LANES; lane++)
                sums[channel] -= element_bias_share(&summing, channel, lane);
            assert_near(sums[channel], 0, 1e-2);
        }
    }
}

TEST(positions_beyond_32_bits_are_kept_whole)
{
    const struct array huge = {NULL, (uint64_t)6 << 32, 3, (uint64_t)1 << 32, ELEMENT_F16, true};
    const uint64_t index = ((uint64_t)5 << 32) + 7;

    assert_int_equal(array_position(&huge, index), ((uint64_t)3 << 32) + 7 * 3 + 2);
    assert_int_equal(array_logical(&huge, array_position(&huge, index)), index);
    assert_int_not_equal(generate_bits(1, index), generate_bits(1, 7));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fill_holds_the_hosts_values_in_either_layout),
        cmocka_unit_test(a_conversion_changes_layout_and_type_but_no_value),
        cmocka_unit_test(the_bias_kernels_follow_the_channel),
        cmocka_unit_test(positions_beyond_32_bits_are_kept_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
