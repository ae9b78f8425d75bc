#include "worker/verify.h"

#include <float.h>

#include "util/mem.h"
#include "util/npy.h"
#include "util/random.h"
#include "util/text.h"
#include "worker/reference.h"

enum { FEWEST_POSITIONS = 16, MOST_POSITIONS = 512 };
/* Sampled positions stop at about this many multiply-adds. */
static const double WORK_LIMIT = 1e5;
static const double NEAR_F16_OVERFLOW = 6.4e4;

static const char *const role_names[ROLE_COUNT] = {"input", "weights", "bias", "output"};

/* Generous to rounding, since FFT and Winograd algorithms lose several digits more than a direct
 * sum, but far below the error of a misplaced or missing term. */
static double relative_tolerance(const struct settings *settings)
{
    if (settings->dtype != DTYPE_F32)
        return 3e-2;
    return settings->tf32 ? 8e-3 : 1e-3;
}

/* What underflow alone may lose. Only strict f32 on a CPU must keep subnormals. */
static double underflow_allowance(const struct settings *settings, const struct reference_sum *sum)
{
    if (settings->dtype == DTYPE_F16)
        return 0x1p-24 * (1 + sum->terms);
    if (settings->dtype == DTYPE_BF16 || settings->tf32 || settings->process.ftz ||
        process_on_gpu(&settings->process))
        return sum->flushable + FLT_MIN * (1 + sum->terms);
    return 0x1p-149 * (1 + sum->terms);
}

static int check_result(const struct contents *contents, const struct reference *reference,
                        size_t layer, enum role role, double *max_error, struct error *err)
{
    const struct settings *settings = contents->problem->settings;
    size_t elements = contents->problem->slots[problem_slot(layer, role)].elements;
    double affordable = WORK_LIMIT * (double)elements / layer_multiply_adds(reference->layer);
    size_t positions = MIN((size_t)CLAMP(affordable, FEWEST_POSITIONS, MOST_POSITIONS), elements);
    double largest = 0, scale = 0, worst_error = 0, worst_excess = -INFINITY, worst_expected = 0;
    size_t worst = 0;
    uint64_t state = contents->seed;

    for (size_t i = 0; i < positions; i++) {
        /* The first and last elements are corners, where padding goes wrong. */
        size_t index = positions == elements ? i
                       : i < 2               ? i * (elements - 1)
                                             : random_below(&state, elements);
        struct reference_sum sum = reference_element(reference, role, index);
        double actual = reference->tensors[role][index], error = fabs(actual - sum.value);

        if (isinf(actual) && settings->dtype == DTYPE_F16 && fabs(sum.value) > NEAR_F16_OVERFLOW)
            continue;
        if (!isfinite(actual))
            return error_set(err, CX_EFAIL, "wrong result: element %zu of the %s is %g, not %.6g",
                             index, role_names[role], actual, sum.value);
        largest = fmax(largest, fabs(sum.value));
        scale = fmax(scale, sqrt(sum.squares));
        worst_error = fmax(worst_error, error);
        if (error - underflow_allowance(settings, &sum) > worst_excess) {
            worst_excess = error - underflow_allowance(settings, &sum);
            worst_expected = sum.value;
            worst = index;
        }
    }
    *max_error = fmax(*max_error, largest > 0 ? worst_error / largest : 0);
    if (worst_excess > relative_tolerance(settings) * fmax(largest, scale))
        return error_set(err, CX_EFAIL, "wrong result: element %zu of the %s is %.6g, not %.6g",
                         worst, role_names[role], reference->tensors[role][worst], worst_expected);
    return CX_OK;
}

/* The chain's ends are `input` and `output`; what lies between carries its layer's number. */
static const char *saved_name(const struct settings *settings, size_t layer, enum role role)
{
    bool plain = role == ROLE_OUTPUT ? layer + 1 == settings->layer_count : layer == 0;

    return plain ? role_names[role] : text_format("%zu.%s", layer + 1, role_names[role]);
}

static int read_slot(const struct problem *problem, verify_reader *read, void *context, size_t slot,
                     float **values, struct error *err)
{
    if (!problem->slots[slot].elements)
        return CX_OK;
    *values = malloc(problem->slots[slot].elements * sizeof **values);
    if (!*values)
        return error_set(err, CX_EUNSUPPORTED, "the host has no room to check the output");
    return read(context, slot, *values, err);
}

static void count_subnormals(const float *values, size_t count, enum role role, struct visit *visit)
{
    double *share = role == ROLE_INPUT     ? &visit->subnormal_input
                    : role == ROLE_WEIGHTS ? &visit->subnormal_weights
                                           : &visit->subnormal_output;
    size_t found = 0;

    /* By their bits, since under ftz they would compare equal to zero. */
    for (size_t i = 0; i < count; i++)
        found += (float_bits(values[i]) & 0x7fffffffU) - 1 < 0x7fffffU;
    *share = fmax(*share, (double)found / (double)count);
}

static int verify_layer(const struct contents *contents, verify_reader *read, void *context,
                        size_t layer, const char *save_prefix, struct visit *visit,
                        struct error *err)
{
    const struct settings *settings = contents->problem->settings;
    const struct slot *slots = &contents->problem->slots[problem_slot(layer, ROLE_INPUT)];
    struct reference reference = {.layer = &settings->layers[layer]};
    float *values[ROLE_COUNT] = {0};
    int rc = CX_OK;

    for (enum role role = 0; rc == CX_OK && role < ROLE_COUNT; role++) {
        rc = read_slot(contents->problem, read, context, problem_slot(layer, role), &values[role],
                       err);
        reference.tensors[role] = values[role];
        if (rc == CX_OK && values[role] && role != ROLE_BIAS)
            count_subnormals(values[role], slots[role].elements, role, visit);
        if (rc == CX_OK && save_prefix && values[role] && (role != ROLE_INPUT || layer == 0))
            rc = npy_write(text_format("%s%s.npy", save_prefix, saved_name(settings, layer, role)),
                           &slots[role].shape, values[role], err);
    }
    for (enum role role = layer ? ROLE_WEIGHTS : ROLE_INPUT; rc == CX_OK && role < ROLE_COUNT;
         role++)
        if (slots[role].use == USE_RESULT && values[role])
            rc = check_result(contents, &reference, layer, role, &visit->max_error, err);
    for (enum role role = 0; role < ROLE_COUNT; role++)
        free(values[role]);
    return rc;
}

int verify_results(const struct contents *contents, verify_reader *read, void *context,
                   const char *save_prefix, struct visit *visit, struct error *err)
{
    visit->max_error = 0;
    for (size_t layer = 0; layer < contents->problem->settings->layer_count; layer++)
        TRY(verify_layer(contents, read, context, layer, save_prefix, visit, err));
    return CX_OK;
}
