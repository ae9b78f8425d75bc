#include "spec/keys.h"

#include "model/run.h"
#include "util/mem.h"
#include "util/text.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SIZE_RANGE(smallest) .least = (smallest), .most = LAYER_SIZE_MAX

const char *const key_group_names[] = {"layer", "library", "data", "protocol", "run", NULL};

/* clang-format off */
const struct key keys[] = {
    {"input", GROUP_LAYER, KEY_SHAPE, SIZE_RANGE(1), .example = "32x3x224x224",
     .summary = "the input's shape, which makes the layer 1D, 2D or 3D",
     .manual = "Required, unless channels and the sizes are given one by one. The order is the same "
               "in every layout."},
    {"batch", GROUP_LAYER, KEY_COUNT, SIZE_RANGE(1), .example = "1..64 factor 2",
     .summary = "replaces N in input",
     .manual = "This key and the next four refine input wherever either stands. Without input, "
               "batch is 1."},
    {"channels", GROUP_LAYER, KEY_COUNT, SIZE_RANGE(1), .example = "16, 32, 64",
     .summary = "replaces C in input"},
    {"depth", GROUP_LAYER, KEY_COUNT, SIZE_RANGE(1), .example = "16",
     .summary = "replaces D in a 3D input"},
    {"height", GROUP_LAYER, KEY_COUNT, SIZE_RANGE(1), .example = "100, 102",
     .summary = "replaces H in a 2D or 3D input"},
    {"width", GROUP_LAYER, KEY_COUNT, SIZE_RANGE(1), .example = "$height",
     .summary = "replaces W in input"},
    {"filters", GROUP_LAYER, KEY_COUNT, SIZE_RANGE(1), .example = "2 * $channels",
     .summary = "output channels, over all groups; required"},
    {"kernel", GROUP_LAYER, KEY_SIZES, SIZE_RANGE(1), .example = "1x3",
     .summary = "the filter's size; required"},
    {"stride", GROUP_LAYER, KEY_SIZES, "1", SIZE_RANGE(1), .example = "2",
     .summary = "the step between outputs"},
    {"dilation", GROUP_LAYER, KEY_SIZES, "1", SIZE_RANGE(1), .example = "(1, 2)",
     .summary = "the step between a filter's taps; 1 is dense"},
    {"groups", GROUP_LAYER, KEY_COUNT, "1", SIZE_RANGE(1), .example = "$channels",
     .summary = "independent groups of channels",
     .manual = "It must divide both channels and filters. As many groups as channels is a depthwise "
               "layer."},
    {"padding", GROUP_LAYER, KEY_SIZES, "0", WORDS("same", "valid"), SIZE_RANGE(0), .example = "same",
     .summary = "zeros added on each side",
     .manual = "valid is 0. same makes the output the input's size divided by the stride, rounded "
               "up; where that takes an odd number of zeros, as with an even kernel, the far side "
               "gets the extra one."},
    {"padding_end", GROUP_LAYER, KEY_SIZES, SIZE_RANGE(0), .example = "0x1",
     .summary = "zeros on the far side, where they differ from padding"},
    {"bias", GROUP_LAYER, KEY_SWITCH, "no", .example = "yes",
     .summary = "add a bias to each output channel",
     .manual = "backward_weights then computes its gradient too. It has no part in backward_data."},
    {"shapes", GROUP_LAYER, KEY_SHAPES, .example = "resnet50.txt",
     .summary = "a file of layers, in place of the keys above; it forms the axis shape",
     .manual = "The file is a benchdnn problem list, a CSV whose columns are layer keys, name and count, or "
               "what a program printed under ONEDNN_VERBOSE=1. Repeats are merged and counted. batch and "
               "bias may still be set, for every layer. Shapes are ranked, and never a default baseline."},

    {"backend", GROUP_LIBRARY, KEY_BACKEND, "auto", WORDS("auto", "cudnn", "onednn", "torch"),
     .example = "onednn",
     .summary = "the library that is timed",
     .manual = "auto is cudnn if a GPU answers, else onednn. What differs under torch is listed below."},
    {"device", GROUP_LIBRARY, KEY_DEVICE, "auto", WORDS("auto", "cpu", "gpu"), .example = "gpu:1",
     .summary = "where it runs",
     .manual = "auto leaves the choice to the back end. gpu is gpu:0."},
    {"env", GROUP_LIBRARY, KEY_NAME, "default", WORDS("default"), .example = "old, new",
     .summary = "the worker's environment, by a name given with --env",
     .manual = "Unless this key is set, those names form the first axis after case. default changes nothing."},
    {"direction", GROUP_LIBRARY, KEY_CHOICE, "forward", .example = "forward, backward_data",
     .summary = "the convolution, or one of its gradients"},
    {"dtype", GROUP_LIBRARY, KEY_CHOICE, "f32", .example = "bf16",
     .summary = "the type of every tensor; the library is asked to sum in f32"},
    {"layout", GROUP_LIBRARY, KEY_CHOICE, "nchw", .example = "nchw, nhwc, any",
     .summary = "the order of input and output in memory",
     .manual = "any is the library's pick. The weights are put in the library's preferred form "
               "beforehand."},
    {"reorder", GROUP_LIBRARY, KEY_CHOICE, "no", .example = "no, weights",
     .summary = "conversions from and to plain nchw that are timed too",
     .manual = "The tensors named are kept in plain nchw, and each operation converts them to and from "
               "the form in which it computes, where that differs."},
    {"algorithm", GROUP_LIBRARY, KEY_NAME, "heuristic", WORDS("heuristic", "search", "remembered", "each"),
     .example = "each",
     .summary = "how the implementation is chosen",
     .manual = "heuristic takes the library's favourite. search times them all, once for each distinct "
               "problem and outside the budget, and drops a slow one after a single call. remembered "
               "searches once, ever. each makes an axis of them all, which convexp check lists. Where a "
               "library repeats a name, the second is NAME@2."},
    {"tf32", GROUP_LIBRARY, KEY_SWITCH, "no", .example = "yes",
     .summary = "allow f32 products to be rounded to TF32",
     .manual = "This is a permission, so it may go unused."},
    {"deterministic", GROUP_LIBRARY, KEY_SWITCH, "no", .example = "yes",
     .summary = "use only implementations that repeat their results exactly"},
    {"ftz", GROUP_LIBRARY, KEY_SWITCH, "no", .example = "no, yes",
     .summary = "treat subnormal numbers as zero, on a CPU"},
    {"workspace_limit", GROUP_LIBRARY, KEY_BYTES, "1GiB", .most = 0x1p50, .example = "64MiB",
     .summary = "pass over implementations that need more scratch memory"},
    {"threads", GROUP_LIBRARY, KEY_COUNT, "1", WORDS("all"), 1, 4096, .example = "1, 2, all",
     .summary = "CPU threads",
     .manual = "all is one for each physical core that the process may use."},
    {"pin", GROUP_LIBRARY, KEY_SWITCH, "yes", .example = "no",
     .summary = "keep each thread on one core",
     .manual = "Every worker of a run uses the same cores, starting with the one on which convexp "
               "itself started. taskset chooses others."},
    {"isa", GROUP_LIBRARY, KEY_CHOICE, "native",
     WORDS("native", "sse41", "avx", "avx2", "avx2_vnni", "avx512", "avx512_vnni", "avx512_bf16", "amx"),
     .example = "avx2, avx512",
     .summary = "the newest instruction set that the library may use",
     .manual = "One that the processor lacks makes the point unsupported."},
    {"mode", GROUP_LIBRARY, KEY_CHOICE, "eager", .example = "eager, compile",
     .summary = "torch only: run the call directly, or under torch.compile"},
    {"grad", GROUP_LIBRARY, KEY_SWITCH, "no", .example = "yes",
     .summary = "torch only: let autograd record the call"},

    {"data", GROUP_DATA, KEY_SOURCE, "normal", source_names, .example = "normal, zeros, frame.npy",
     .summary = "the input's values",
     .manual = "uniform is between 0 and 1. imagenet is normal, scaled and shifted by the statistics of "
               "ImageNet's three colours in turn. subnormal is random values too small to be normal in "
               "dtype. A file holds f2, f4 or f8 values and has the input's shape; in backward_data it "
               "is the output's gradient, and has the output's."},
    {"weights", GROUP_DATA, KEY_SOURCE, "xavier", source_names, .example = "trained.npy",
     .summary = "the values of the weights and the bias",
     .manual = "xavier is normal with a variance of 2 / (fan in + fan out). A file has the shape "
               "filters x (channels / groups) x kernel, and the bias beside it is xavier."},
    {"refresh", GROUP_DATA, KEY_COUNT, "never", WORDS("never"), 1, ITERATIONS_MAX, .example = "1..200",
     .summary = "replace the data before samples 0, N, 2N, ... of a visit",
     .manual = "The replacing is not timed. Every N beyond a visit's length is the same experiment."},
    {"refresh_target", GROUP_DATA, KEY_CHOICE, "both", .example = "input",
     .summary = "what a refresh replaces"},
    {"refresh_mode", GROUP_DATA, KEY_CHOICE, "allocate", .example = "allocate, fill, decoy",
     .summary = "what a refresh does",
     .manual = "allocate fills new buffers, then frees the old. fill puts new values in the same "
               "buffers, and rewrite the same values. rotate moves on to buffers that were filled "
               "beforehand and have left the cache. decoy does allocate's work on unrelated buffers. "
               "pause only waits, spinning, for as long as that work takes."},
    {"allocator", GROUP_DATA, KEY_CHOICE, "auto", .example = "pool",
     .summary = "where buffers come from",
     .manual = "pool reuses the blocks that the visit has freed. auto follows PyTorch: pool on a GPU, "
               "system on a CPU. On a CPU the system maps fresh pages for every block of 128 KiB or more."},

    {"warmup", GROUP_PROTOCOL, KEY_COUNT_OR_DURATION, "auto", WORDS("auto"), 0, 1e9,
     .example = "0, 10, 100ms",
     .summary = "untimed operations at the start of each visit",
     .manual = "0 means none. They run back to back, with no refresh, flush or idle."},
    {"iterations", GROUP_PROTOCOL, KEY_COUNT, "auto", WORDS("auto"), 1, ITERATIONS_MAX, .example = "200",
     .summary = "samples in each visit",
     .manual = "auto keeps visits short, covers the largest refresh, and is the same for points that "
               "are compared."},
    {"ops_per_iter", GROUP_PROTOCOL, KEY_COUNT, "1", NULL, 1, 1e7, .example = "1, 10, 100",
     .summary = "operations in each timed interval, which is divided by this"},
    {"flush", GROUP_PROTOCOL, KEY_CHOICE, "none", .example = "none, data, all",
     .summary = "what leaves the caches before each sample",
     .manual = "data evicts the operation's own buffers. all also sweeps twice the size of the caches, "
               "which takes code and page tables with it."},
    {"sync", GROUP_PROTOCOL, KEY_CHOICE, "each", .example = "each, end, none",
     .summary = "when the host waits for the device",
     .manual = "each waits before and after every sample, end after the last, and none never. A CPU "
               "has finished when the call returns, so there all three are alike."},
    {"timer", GROUP_PROTOCOL, KEY_CHOICE, "auto", .example = "host, event",
     .summary = "the clock that times a sample",
     .manual = "auto is event on a GPU, else host. event, gated and graph need a GPU, and profiler "
               "needs torch. convexp-method(7) says what each includes."},
    {"idle", GROUP_PROTOCOL, KEY_DURATION, "0", .most = 3600, .example = "0, 1ms, 20ms",
     .summary = "a wait before each sample"},
    {"idle_mode", GROUP_PROTOCOL, KEY_CHOICE, "sleep", .example = "sleep, spin",
     .summary = "whether that wait gives up the core"},
    {"output", GROUP_PROTOCOL, KEY_CHOICE, "reuse", .example = "allocate",
     .summary = "whether each operation gets a new output buffer",
     .manual = "allocate frees the last output and takes a new one inside the timed interval, as "
               "frameworks do."},
    {"setup", GROUP_PROTOCOL, KEY_CHOICE, "once", .example = "once, each",
     .summary = "whether each operation creates its plan again",
     .manual = "each times that creation too, with the library's plan cache off."},

    {"replicates", GROUP_RUN, KEY_COUNT, "auto", WORDS("auto"), 1, 1e6, .example = "10",
     .summary = "sets of freshly started processes",
     .manual = "Intervals come from the spread between them, so one replicate gives no verdict. A count "
               "is honoured exactly; auto stops at precision or budget."},
    {"rounds", GROUP_RUN, KEY_COUNT, "auto", WORDS("auto"), 1, 1e6, .example = "1",
     .summary = "visits to each point in a replicate"},
    {"precision", GROUP_RUN, KEY_PERCENT, "0.5%", .most = 1, .example = "0.1%",
     .summary = "replicates = auto: stop once every interval's half-width is this small",
     .manual = "The width is checked from the fifth replicate on, and five more are run once it is met."},
    {"budget", GROUP_RUN, KEY_DURATION, "60s", NULL, 1e-3, 1e8, .example = "5min",
     .summary = "replicates = auto: stop before this much wall time has passed",
     .manual = "At least one replicate always runs. Where starting the workers takes most of the time, as "
               "under mode = compile, a budget that was not set gives way to six replicates."},
    {"timeout", GROUP_RUN, KEY_DURATION, "10min", NULL, 1e-3, 1e8, .example = "30s",
     .summary = "give up on a point whose visit takes longer"},
    {"order", GROUP_RUN, KEY_CHOICE, "shuffled", .example = "sequential",
     .summary = "the order of visits in a round",
     .manual = "sequential is what a plain script does. Drift over time can then pose as an effect, so "
               "it carries a warning."},
    {"isolate", GROUP_RUN, KEY_CHOICE, "auto", .example = "yes",
     .summary = "start a new process for every visit",
     .manual = "Points in one process warm each other, so auto isolates where warmup is an axis or 0, or "
               "statistic is first."},
    {"statistic", GROUP_RUN, KEY_CHOICE, "auto", .example = "mean",
     .summary = "the figure that is compared",
     .manual = "first is each visit's first sample. auto is the mean where refresh is an axis, since a "
               "cost paid once per refresh hardly moves the median; elsewhere it is the median."},
    {"threshold", GROUP_RUN, KEY_PERCENT, "1%", .most = 1000, .example = "5%",
     .summary = "the smallest difference that matters"},
    {"confidence", GROUP_RUN, KEY_PERCENT, "95%", NULL, 0.5, 0.999999, .example = "99%",
     .summary = "the chance that all the run's comparisons hold together"},
    {"title", GROUP_RUN, KEY_TEXT, .example = "Latency against data refresh rate",
     .summary = "heads the table and the plots; by default the file's name"},
    {"baseline", GROUP_RUN, KEY_TEXT, .example = "refresh=200",
     .summary = "what is compared with what: AXIS=VALUE, pairs, parts or none",
     .manual = "AXIS=VALUE compares each point with the one that differs from it in that axis alone; "
               "several may be listed. pairs takes the cases two by two, and compares the second with the "
               "first. parts also runs each layer of a chain alone, on the axis part, "
               "and compares the chain with their sum. The default is the first case; else the first "
               "value of the first axis that is no layer key; else of the first axis."},
    {"seed", GROUP_RUN, KEY_COUNT, "1", NULL, 0, 0x1p53, .example = "42",
     .summary = "fixes the order of visits and the data"},
};
/* clang-format on */

const size_t key_count = COUNT_OF(keys);

const struct key *key_find(const char *name)
{
    for (size_t i = 0; i < key_count; i++)
        if (text_equal(keys[i].name, name))
            return &keys[i];
    return NULL;
}

int key_unknown(const char *name, struct where where, struct error *err)
{
    static const struct fact other_tools[] = {
        {"in_channels", "channels"},   {"out_channels", "filters"}, {"shape", "input"},
        {"repetitions", "replicates"}, {"samples", "iterations"},   {"benchmark", "algorithm"},
        {"memory_format", "layout"},
    };
    const char *names[COUNT_OF(keys) + 1] = {0};

    for (size_t i = 0; i < key_count; i++)
        names[i] = keys[i].name;
    const char *nearest = text_nearest(names, name);
    for (size_t i = 0; i < COUNT_OF(other_tools); i++)
        if (text_equal(other_tools[i].name, name))
            nearest = other_tools[i].value;
    error_describe(err, where, "unknown key '%.80s'", name);
    if (nearest)
        return error_hinted(err, CX_EINPUT, "did you mean '%s'?", nearest);
    return error_hinted(err, CX_EINPUT, "convexp --help lists the keys");
}

const char *const *key_words(const struct key *key)
{
    const struct field *field =
        field_find(key->group == GROUP_RUN ? method_fields : settings_fields, key->name);

    return key->words || !field ? key->words : field->choices;
}

bool key_belongs_to_process(const struct key *key)
{
    return field_find(process_fields, key->name) != NULL;
}

bool key_describes_input(const struct key *key)
{
    return key <= key_find("width");
}

const char *key_allowed(const struct key *key)
{
    static const char *const by_type[] = {
        [KEY_COUNT] = "a count",
        [KEY_SIZES] = "a size, or one for each dimension",
        [KEY_SHAPE] = "NxCxW, NxCxHxW or NxCxDxHxW",
        [KEY_SHAPES] = "a file",
        [KEY_SWITCH] = "yes, no",
        [KEY_DURATION] = "a duration",
        [KEY_COUNT_OR_DURATION] = "a count, a duration",
        [KEY_BYTES] = "a size in bytes, KiB, MiB or GiB",
        [KEY_PERCENT] = "a percentage",
        [KEY_SOURCE] = "a .npy file",
        [KEY_DEVICE] = "gpu:N",
        [KEY_BACKEND] = "a --worker name",
        [KEY_NAME] = "a name",
        [KEY_TEXT] = "text",
    };
    const char *words = text_join(key_words(key), ", "), *other = by_type[key->type];

    return text_format("%s%s%s", words, *words && other ? ", " : "", other ? other : "");
}
