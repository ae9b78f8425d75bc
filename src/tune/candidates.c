#include "tune/candidates.h"

#include <inttypes.h>

#include "util/text.h"

static bool may_have_subnormals(const struct settings *settings)
{
    const enum data_kind kinds[] = {data_kind_of(settings->data), data_kind_of(settings->weights)};

    return workload_of(settings)->has_source || kinds[0] == DATA_FILE || kinds[1] == DATA_FILE ||
           kinds[0] == DATA_SUBNORMAL || kinds[1] == DATA_SUBNORMAL;
}

static void list_for_cpu(const struct settings *settings, bool torch, int64_t cores,
                         struct names *words)
{
    int64_t threads = settings->process.threads == THREADS_ALL ? cores : settings->process.threads;
    const int64_t counts[] = {cores, cores / 2, 1};

    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (counts[i] > 0 && counts[i] != threads)
            names_include(words, text_format("threads=%" PRId64, counts[i]));
    if (settings->output == OUTPUT_ALLOCATE && settings->allocator != ALLOCATOR_POOL)
        names_include(words, "allocator=pool");
    if (!settings->process.ftz && may_have_subnormals(settings))
        names_include(words, "ftz=yes");
    if (torch)
        names_include(words, text_equal(settings->algorithm, "native") ? "algorithm=heuristic"
                                                                       : "algorithm=native");
    else if (settings->layout != LAYOUT_ANY)
        names_include(words, "layout=any");
}

/* The graph timer uses events. Against any other timer, part of its gain could come from the way of
 * timing and not from the graph. */
static void list_for_gpu(const struct settings *settings, struct names *words)
{
    if (text_equal(settings->timer, event_timer.name) && settings_warm_up(settings))
        names_include(words, "timer=graph");
    if (settings->dtype == DTYPE_F32 && !settings->tf32)
        names_include(words, "tf32=yes");
    if (settings->dtype == DTYPE_F32)
        names_include(words, "dtype=f16");
}

void candidates_list(const struct point *point, int64_t cores, struct names *words)
{
    const struct settings *settings = &point->settings;
    bool torch = text_equal(settings->process.backend, "torch");
    bool searches = text_equal(settings->algorithm, "search") ||
                    text_equal(settings->algorithm, "remembered") ||
                    text_equal(settings->algorithm, "benchmark");

    /* PyTorch has no channels_last in 1D. */
    if (!torch || !settings->layer_count || settings->layers->kernel.count > 1)
        names_include(words, settings->layout == LAYOUT_NHWC ? "layout=nchw" : "layout=nhwc");
    if (!searches && (point->asynchronous || !torch))
        names_include(words, "algorithm=search");
    if (point->inspection.records_needlessly)
        names_include(words, "grad=no");
    if (point->asynchronous)
        list_for_gpu(settings, words);
    else
        list_for_cpu(settings, torch, cores, words);
    if (settings->dtype == DTYPE_F32)
        names_include(words, "dtype=bf16");
    if (torch && settings->mode == MODE_EAGER)
        names_include(words, COMPILING);
}
