#include "model/first_release.h"

static const struct fact layer[] = {
    {"input", "*"},
    {"filters", "*"},
    {"groups", "*"},
    {"kernel", "*"},
    {"stride", "*"},
    {"dilation", "*"},
    {"padding", "*"},
    {"padding_end", "*"},
    {"bias", "*"},
    {"algorithm", "*"},
    {0},
};

static const struct fact process[] = {
    {"backend", "*"}, {"device", "*"}, {"threads", "*"}, {"pin", "*"},
    {"isa", "*"},     {"ftz", "*"},    {"env", "*"},     {0},
};

static const struct fact settings[] = {
    {"direction", "forward backward_data backward_weights"},
    {"dtype", "f32 f16 bf16"},
    {"layout", "nchw nhwc any"},
    {"reorder", "no data weights all"},
    {"algorithm", "*"},
    {"tf32", "*"},
    {"deterministic", "*"},
    {"workspace_limit", "*"},
    {"mode", "eager compile"},
    {"grad", "*"},
    {"data", "*"},
    {"weights", "*"},
    {"refresh", "*"},
    {"refresh_target", "both input weights"},
    {"refresh_mode", "allocate fill rewrite rotate decoy pause"},
    {"allocator", "auto pool system"},
    {"warmup", "*"},
    {"warmup_time", "*"},
    {"iterations", "*"},
    {"ops_per_iter", "*"},
    {"flush", "none data all"},
    {"sync", "each end none"},
    {"timer", "auto host event gated graph profiler"},
    {"idle", "*"},
    {"idle_mode", "sleep spin"},
    {"output", "reuse allocate"},
    {"setup", "once each"},
    {0},
};

static const struct fact method[] = {
    {"title", "*"},      {"baseline", "*"},
    {"seed", "*"},       {"replicates", "*"},
    {"rounds", "*"},     {"precision", "*"},
    {"budget", "*"},     {"timeout", "*"},
    {"order", "*"},      {"isolate", "*"},
    {"statistic", "*"},  {"threshold", "*"},
    {"confidence", "*"}, {0},
};

const struct fact *first_release_keys(enum key_home home)
{
    static const struct fact *const homes[HOME_COUNT] = {[HOME_LAYER] = layer,
                                                         [HOME_PROCESS] = process,
                                                         [HOME_SETTINGS] = settings,
                                                         [HOME_METHOD] = method};

    return homes[home];
}
