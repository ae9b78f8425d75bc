/* Generated values, 16-bit floats and .npy files. */
#include "support/unit.h"

#include <float.h>
#include <unistd.h>

#include "util/npy.h"
#include "worker/fill.h"

enum { COUNT = 300000 };
static float values[COUNT];

static double moment(size_t first, size_t count, int power)
{
    double sum = 0;

    for (size_t i = first; i < first + count; i++)
        sum += pow(values[i], power);
    return sum / (double)count;
}

TEST(normal_values_have_the_normal_moments_and_tails)
{
    size_t beyond = 0;
    double neighbours = 0;

    fill_host(&(struct fill){.recipe = {.seed = 7, .pattern = PATTERN_NORMAL, .scale = 1}},
              DTYPE_F32, values, COUNT);
    for (size_t i = 1; i < COUNT; i++) {
        beyond += fabsf(values[i]) > 3;
        neighbours += values[i] * values[i - 1];
    }
    assert_near(moment(0, COUNT, 1), 0, 0.006);
    assert_near(moment(0, COUNT, 2), 1, 0.01);
    assert_near(moment(0, COUNT, 4), 3, 0.06);
    assert_near((double)beyond / COUNT, 0.0027, 0.0003);
    assert_near(neighbours / COUNT, 0, 0.006);
}

TEST(imagenet_values_follow_their_channel)
{
    static const double means[] = {0.485, 0.456, 0.406};
    struct fill fill = {
        .recipe = {.pattern = PATTERN_IMAGENET, .channels = 3, .channel_elements = COUNT / 6}};

    fill_host(&fill, DTYPE_F32, values, COUNT);
    for (size_t plane = 0; plane < 6; plane++)
        assert_near(moment(plane * COUNT / 6, COUNT / 6, 1), means[plane % 3], 0.004);
}

TEST(the_fast_loops_give_the_values_of_the_plain_function)
{
    for (uint32_t pattern = PATTERN_CONSTANT; pattern <= PATTERN_TINY; pattern++) {
        struct fill fill = {.recipe = {0x123456789abcU, 1500, 3, pattern, 0.5F, 0}};

        fill_host(&fill, DTYPE_F32, values, 5001);
        for (size_t i = 0; i < 5001; i++)
            assert_near(values[i], generate_value(&fill.recipe, i), 1e-6 * fabsf(values[i]));
    }
}

TEST(subnormal_values_stay_subnormal_in_each_type)
{
    for (enum dtype dtype = DTYPE_F32; dtype <= DTYPE_BF16; dtype++) {
        float stored[500];

        fill_host(
            &(struct fill){.recipe = {.pattern = PATTERN_TINY, .tiny_f16 = dtype == DTYPE_F16}},
            dtype, stored, 500);
        fill_widen(stored, dtype, values, 500);
        for (size_t i = 0; i < 500; i++)
            assert_true(values[i] != 0 &&
                        fabsf(values[i]) < (dtype == DTYPE_F16 ? 0x1p-14F : FLT_MIN));
    }
}

TEST(every_half_round_trips_and_ties_go_to_even)
{
    assert_int_equal(f16_from_float(1), 0x3c00);
    assert_int_equal(f16_from_float(65520), 0x7c00);
    assert_near(f16_to_float(1), 0x1p-24, 0);
    for (uint16_t bits = 0; bits < 0x7bff; bits++) {
        float midway = (f16_to_float(bits) + f16_to_float(bits + 1)) / 2;

        assert_int_equal(f16_from_float(-f16_to_float(bits)), bits | 0x8000);
        assert_int_equal(f16_from_float(midway), (bits + 1) & ~1);
        assert_int_equal(f16_from_float(nextafterf(midway, 0)), bits);
        assert_int_equal(bf16_from_float(float_from_bits((uint32_t)bits << 16 | 0x8000)),
                         (bits + 1) & ~1);
    }
}

static int read_made_file(const char *header, const void *data, size_t bytes, float **read,
                          struct error *err)
{
    char path[] = "npy-test-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "wb");
    struct dims shape;

    fprintf(file, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)strlen(header), 0, header);
    fwrite(data, 1, bytes, file);
    fclose(file);
    int rc = npy_read(path, &shape, read, err);
    unlink(path);
    return rc;
}

TEST(npy_in_any_width_byte_order_and_index_order)
{
    static const struct {
        const char *header, *data;
        size_t bytes;
    } files[] = {
        {"{'descr': '<f2', 'fortran_order': False, 'shape': (2, 2), }", "\0\x3c\0\x40\0\x42\0\x44",
         8},
        {"{\"shape\":(2L,2L),\"fortran_order\":True,\"descr\":\">f4\"}",
         "\x3f\x80\0\0\x40\x40\0\0\x40\0\0\0\x40\x80\0\0", 16},
        {"{'descr': '>f8', 'fortran_order': False, 'shape': (4,), }",
         "\x3f\xf0\0\0\0\0\0\0\x40\0\0\0\0\0\0\0\x40\x08\0\0\0\0\0\0\x40\x10\0\0\0\0\0\0", 32},
    };
    struct error err;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        float *read;

        assert_int_equal(
            read_made_file(files[i].header, files[i].data, files[i].bytes, &read, &err), CX_OK);
        assert_memory_equal(read, ((float[]){1, 2, 3, 4}), 4 * sizeof(float));
        free(read);
    }
}

TEST(npy_faults_are_named)
{
    static const char *const files[][2] = {
        {"{'descr': '<i4', 'fortran_order': False, 'shape': (1,), }", "'<i4'"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999, 99999999999), }",
         "limit of 2^30"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1000, 1000), }", "cut short"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }", "NaN"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1, 1, 1, 1, 1), }", "5 dimensions"},
        {"{'descr': '<f4', 'shape': (1", "damaged"},
    };
    struct error err;
    float *read;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(read_made_file(files[i][0], "\xff\xff\xff\x7f", 4, &read, &err),
                         CX_EINPUT);
        assert_non_null(strstr(err.message, files[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normal_values_have_the_normal_moments_and_tails),
        cmocka_unit_test(imagenet_values_follow_their_channel),
        cmocka_unit_test(the_fast_loops_give_the_values_of_the_plain_function),
        cmocka_unit_test(subnormal_values_stay_subnormal_in_each_type),
        cmocka_unit_test(every_half_round_trips_and_ties_go_to_even),
        cmocka_unit_test(npy_in_any_width_byte_order_and_index_order),
        cmocka_unit_test(npy_faults_are_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
