/* ONNX's convolution cases: against the float64 reference, and through `convexp verify`. */
#include "support/unit.h"

#include <glob.h>
#include <jansson.h>

#include "model/layer.h"
#include "util/npy.h"

enum { CASES = 32 };
static const double TOLERANCE = 1e-5;

struct onnx_case {
    struct layer layer;
    struct dims shapes[ROLE_COUNT];
    float *values[ROLE_COUNT];
};

static struct dims dims_from(const json_t *array, size_t first, size_t count)
{
    struct dims dims = {(int)count};

    for (size_t i = 0; i < count; i++)
        dims.at[i] = json_integer_value(json_array_get(array, first + i));
    return dims;
}

static struct onnx_case load(const char *path)
{
    static const char *const names[ROLE_COUNT] = {"input", "weights", "bias", "output"};
    json_t *root = json_load_file(path, 0, NULL), *attributes = json_object_get(root, "attributes");
    struct onnx_case loaded = {0};

    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const json_t *shape = json_object_get(json_object_get(root, names[role]), "shape");
        const json_t *data = json_object_get(json_object_get(root, names[role]), "data");

        loaded.shapes[role] = dims_from(shape, 0, json_array_size(shape));
        loaded.values[role] = data ? NEW(float, json_array_size(data)) : NULL;
        for (size_t i = 0; data && i < json_array_size(data); i++)
            loaded.values[role][i] = (float)json_number_value(json_array_get(data, i));
    }
    size_t rank = (size_t)loaded.shapes[ROLE_INPUT].count - 2;
    loaded.layer = (struct layer){
        .input = loaded.shapes[ROLE_INPUT],
        .filters = loaded.shapes[ROLE_WEIGHTS].at[0],
        .groups = json_integer_value(json_object_get(attributes, "group")),
        .kernel = dims_from(json_object_get(attributes, "kernel_shape"), 0, rank),
        .stride = dims_from(json_object_get(attributes, "strides"), 0, rank),
        .dilation = dims_from(json_object_get(attributes, "dilations"), 0, rank),
        .padding = dims_from(json_object_get(attributes, "pads"), 0, rank),
        .padding_end = dims_from(json_object_get(attributes, "pads"), rank, rank),
    };
    json_decref(root);
    return loaded;
}

static void for_each_case(void (*check)(const struct onnx_case *))
{
    glob_t found;

    assert_int_equal(glob(text_format("%s/*.json", reference_data("onnx-conv")), 0, NULL, &found),
                     0);
    assert_int_equal(found.gl_pathc, CASES);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct onnx_case loaded = load(found.gl_pathv[i]);

        check(&loaded);
        for (enum role role = 0; role < ROLE_COUNT; role++)
            free(loaded.values[role]);
    }
    globfree(&found);
}

static void check_reference(const struct onnx_case *loaded)
{
    const struct operand values[ROLE_COUNT] = {
        {loaded->values[0]}, {loaded->values[1]}, {loaded->values[2]}};
    struct dims shape = layer_shape(&loaded->layer, ROLE_OUTPUT);

    assert_true(dims_equal(&shape, &loaded->shapes[ROLE_OUTPUT]));
    for (size_t i = 0; i < (size_t)dims_product(&shape); i++)
        assert_near(convolution_kind.reference(&loaded->layer, values, ROLE_OUTPUT, i).value,
                    loaded->values[ROLE_OUTPUT][i], TOLERANCE);
}

/* An experiment cannot give the bias, so the case's own is added here. */
static void check_product(const struct onnx_case *loaded)
{
    const struct layer *layer = &loaded->layer;
    const char *directory = mkdtemp((char[]){"onnx-test-XXXXXX"});
    FILE *file = fopen(path_join(directory, "e.exp"), "w");
    struct error err;

    fprintf(file, "backend = onednn\nlayout = nchw, nhwc, any\ndata = x.npy\nweights = w.npy\n");
    for (const char *const *key = WORDS("input", "filters", "groups", "kernel", "stride",
                                        "dilation", "padding", "padding_end");
         *key; key++)
        fprintf(file, "%s = %s\n", *key,
                field_text(field_find(key_fields(HOME_LAYER), *key), layer));
    fclose(file);
    assert_int_equal(
        npy_write(path_join(directory, "x.npy"), &layer->input, loaded->values[ROLE_INPUT], &err),
        CX_OK);
    assert_int_equal(npy_write(path_join(directory, "w.npy"), &loaded->shapes[ROLE_WEIGHTS],
                               loaded->values[ROLE_WEIGHTS], &err),
                     CX_OK);
    assert_int_equal(
        system(text_format("./convexp verify %s/e.exp --save %s >/dev/null", directory, directory)),
        0);
    for (int point = 0; point < 3; point++) {
        struct dims shape;
        float *output;

        assert_int_equal(
            npy_read(text_format("%s/%d-output.npy", directory, point), &shape, &output, &err),
            CX_OK);
        assert_true(dims_equal(&shape, &loaded->shapes[ROLE_OUTPUT]));
        size_t count = (size_t)dims_product(&shape),
               plane = count / (size_t)(shape.at[0] * shape.at[1]);
        for (size_t i = 0; i < count; i++) {
            double bias = loaded->values[ROLE_BIAS]
                              ? loaded->values[ROLE_BIAS][i / plane % (size_t)layer->filters]
                              : 0;

            assert_near(output[i] + bias, loaded->values[ROLE_OUTPUT][i], TOLERANCE);
        }
        free(output);
    }
    assert_int_equal(system(text_format("rm -r %s", directory)), 0);
}

TEST(the_reference_gives_onnx_outputs)
{
    for_each_case(check_reference);
}

TEST(onednn_gives_onnx_outputs_in_every_layout)
{
    if (!path_exists("convexp-worker-onednn"))
        skip();
    for_each_case(check_product);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_gives_onnx_outputs),
        cmocka_unit_test(onednn_gives_onnx_outputs_in_every_layout),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
