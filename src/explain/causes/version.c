/* version: the same operator, on another build of a library beneath it. */
#include <math.h>
#include <string.h>

#include "explain/causes/cause.h"
#include "util/text.h"

/* The libraries to which PyTorch hands operators. `fact` names the library's version among the
 * machine's facts. */
static const struct library {
    const char *fact, *name;
    const char *const *operators; /* parts of their names */
} libraries[] = {
    {"onednn", "oneDNN", WORDS("convolution ", "reorder ", "mkldnn", "matmul ")},
    {"blas", "the BLAS", WORDS("slow_conv", "mm", "aten::mv", "aten::dot")},
    {"cudnn", "cuDNN", WORDS("cudnn", "xmma", "conv")},
    {0},
};

static const char *version_of(const struct side *side, const struct library *library)
{
    return facts_get(side->machine,
                     text_format("%s.%s", process_name(&side->settings->process), library->fact));
}

static bool computes(const struct library *library, const char *kernel, bool gpu)
{
    for (const char *const *part = library->operators; *part; part++)
        if (strstr(kernel, *part))
            return gpu == text_equal(library->fact, "cudnn");
    return false;
}

/* "oneDNN 2.6.3" and "oneDNN 3.1.1" are builds of one library, and "cuDNN 9.1.0" is another. */
static bool are_one_library(const char *a, const char *b)
{
    return a && b && text_slice(a, strcspn(a, " ")) == text_slice(b, strcspn(b, " "));
}

/* A clause about how the builds beneath `kernel` differ; NULL if they do not. `kernel` may be NULL.
 */
static const char *compare_builds(const struct difference *difference, const char *kernel)
{
    const struct side *slow = difference_slow(difference), *fast = difference_fast(difference);

    if (!are_one_library(slow->worker, fast->worker))
        return NULL;
    for (const struct library *library = libraries; kernel && library->fact; library++) {
        const char *of_slow = version_of(slow, library), *of_fast = version_of(fast, library);

        if (computes(library, kernel, slow->gpu) && of_slow && of_fast &&
            !text_equal(of_slow, of_fast))
            return text_format(
                "both sides run %s, where %s is %s on the slower side and %s on the faster", kernel,
                library->name, of_slow, of_fast);
    }
    if (text_equal(slow->worker, fast->worker))
        return NULL;
    return text_format("the slower side runs %s%s%s, and the faster on %s", kernel ? kernel : "",
                       kernel ? " on " : "on ", slow->worker, fast->worker);
}

/* A build's own overhead lies in the operators around the kernels, so those count too. */
static struct operator_evidence weigh(const struct difference *difference)
{
    struct operator_evidence slower = operators_weigh(difference, OPERATORS_SLOWER),
                             around = operators_weigh(difference, OPERATORS_AROUND);

    slower.name = around.share > slower.share ? around.name : slower.name;
    slower.share += around.share;
    return slower;
}

/* Where the sides differ in more than their builds, a slower operator may be owed to that. */
static bool differ_only_in_builds(const struct difference *difference)
{
    struct settings own = *difference->own.settings;
    const struct settings *other = difference->other.settings;

    own.process.env = other->process.env;
    own.process.backend = other->process.backend;
    own.warmup = other->warmup;
    own.iterations = other->iterations;
    return settings_identity(&own) == settings_identity(other);
}

static struct assessment assess(const struct difference *difference)
{
    const char *builds = compare_builds(difference, weigh(difference).name);

    return assessed(builds && difference->kind == CONTRAST_POINTS ? LIKELY : EXCLUDED, builds);
}

static struct evidence observe(const struct controls *controls)
{
    const struct difference *difference = controls->difference;
    double share = weigh(difference).share;

    if (!differ_only_in_builds(difference))
        return (struct evidence){0};
    if (isnan(share))
        share =
            !operators_differ(&difference->own.implementation, &difference->other.implementation) &&
            difference->own.implementation.name == difference->other.implementation.name;
    return (struct evidence){.share = share};
}

const struct cause version_cause = {
    .name = "version",
    .title = "another build of a library",
    .advice = "keep the faster build, and send the slower one's makers this run's report.html.",
    .meaning = "The same operator on another build of oneDNN, the BLAS, cuDNN or PyTorch.",
    .other_evidence =
        "The sides differ only in their install, and operators that both run take longer on one.",
    .assess = assess,
    .observe = observe,
};
