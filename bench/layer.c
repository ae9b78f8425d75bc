#include "layer.h"

#include <omp.h>

#include "backend/onednn/compat.h"
#include "util/mem.h"
#include "util/random.h"

struct bare {
    dnnl_stream_t stream;
    dnnl_primitive_t primitive;
    dnnl_exec_arg_t arguments[3];
};

static void must(dnnl_status_t status)
{
    if (status != dnnl_success) {
        fprintf(stderr, "oneDNN failed with status %d\n", status);
        exit(1);
    }
}

static dnnl_exec_arg_t random_tensor(dnnl_engine_t engine, const_dnnl_primitive_desc_t convolution,
                                     int argument)
{
    struct format format = {0};
    dnnl_exec_arg_t tensor = {argument};
    uint64_t seed = (uint64_t)argument;
    float *values;

    must(format_query(&format, convolution, argument));
    must(dnnl_memory_create(&tensor.memory, format.desc, engine, DNNL_MEMORY_ALLOCATE));
    must(dnnl_memory_get_data_handle(tensor.memory, (void **)&values));
    for (size_t i = 0; i < dnnl_memory_desc_get_size(format.desc) / sizeof *values; i++)
        values[i] = (float)random_below(&seed, 2048) / 1024 - 1;
    format_destroy(&format);
    return tensor;
}

struct bare *bare_create(long channels, long height, long width)
{
    const struct dims ones = {2, {1, 1}};
    const struct layer layer = {.kernel = {2, {3, 3}},
                                .stride = ones,
                                .dilation = ones,
                                .padding = ones,
                                .padding_end = ones};
    const dnnl_dims_t data = {1, channels, height, width}, weights = {channels, channels, 3, 3};
    const dnnl_dims_t nhwc = {height * width * channels, 1, width * channels, channels};
    struct bare *bare = NEW(struct bare, 1);
    struct format formats[ROLE_COUNT] = {{0}};
    struct candidates best;
    dnnl_engine_t engine;

    omp_set_num_threads(1);
    must(dnnl_engine_create(&engine, dnnl_cpu, 0));
    must(dnnl_stream_create(&bare->stream, engine, dnnl_stream_default_flags));
    must(format_create(&formats[ROLE_INPUT], 4, data, dnnl_f32, nhwc));
    must(format_create(&formats[ROLE_WEIGHTS], 4, weights, dnnl_f32, NULL));
    formats[ROLE_OUTPUT] = formats[ROLE_INPUT];
    must(candidates_open(&best, engine, &layer, dnnl_forward_inference, formats, NULL, NULL));
    must(dnnl_primitive_create(&bare->primitive, best.current));
    bare->arguments[0] = random_tensor(engine, best.current, DNNL_ARG_SRC);
    bare->arguments[1] = random_tensor(engine, best.current, DNNL_ARG_WEIGHTS);
    bare->arguments[2] = random_tensor(engine, best.current, DNNL_ARG_DST);
    candidates_close(&best);
    format_destroy(&formats[ROLE_INPUT]);
    format_destroy(&formats[ROLE_WEIGHTS]);
    return bare;
}

void bare_run(const struct bare *bare)
{
    must(dnnl_primitive_execute(bare->primitive, bare->stream, 3, bare->arguments));
    must(dnnl_stream_wait(bare->stream));
}
