#include "worker/verify.h"

#include <float.h>

#include "util/mem.h"
#include "util/npy.h"
#include "util/random.h"
#include "util/text.h"

/* A wrong index or a missing term spoils most elements, so a few positions show it. Between these
 * limits, as many are checked as about WORK_LIMIT multiply-adds allow, which takes under 1 ms. */
enum { FEWEST_POSITIONS = 16, MOST_POSITIONS = 512 };
static const double WORK_LIMIT = 1e5;
/* f16 ends at 65,504, and rounding may take a sum just below that to infinity. */
static const double NEAR_F16_OVERFLOW = 6.4e4;
/* Enough to know the share of subnormal numbers to 1%. */
enum { SPOT_CHECKS = 4096 };
/* An index is twice the size of a value, so beyond a quarter of a tensor it is quicker to copy it
 * all. */
enum { WHOLE_FROM_ONE_IN = 4 };

/* Those elements of a tensor that the check reads, copied to the host. */
struct readback {
    size_t elements;
    bool is_whole;
    uint64_t *indexes; /* in the order in which they were asked for */
    size_t count, next;
    float *values;
};

static float note_index(void *context, size_t index)
{
    struct readback *readback = context;

    readback->is_whole |= (readback->count + SPOT_CHECKS) * WHOLE_FROM_ONE_IN > readback->elements;
    if (!readback->is_whole)
        APPEND(readback->indexes, readback->count, index);
    return 0;
}

static float next_value(void *context, size_t index)
{
    struct readback *readback = context;

    (void)index;
    return readback->values[readback->next++];
}

/* Before read_tensor, the operand gives zeros and records which elements are asked for. Afterwards
 * it gives their values, and must be asked for the same elements in the same order. */
static struct operand readback_operand(struct readback *readback)
{
    if (readback->values && readback->is_whole)
        return (struct operand){.values = readback->values};
    return (struct operand){.fetch = readback->values ? next_value : note_index,
                            .context = readback};
}

/* Generous to rounding, since FFT and Winograd algorithms lose several digits more than a direct
 * sum, but far below the error of a misplaced or missing term. */
static double relative_tolerance(const struct settings *settings)
{
    if (settings->dtype != DTYPE_F32)
        return 3e-2;
    return settings->tf32 ? 8e-3 : 1e-3;
}

/* The error that underflow alone may cause. Only strict f32 on a CPU must keep subnormals. */
static double underflow_allowance(const struct settings *settings, const struct reference_sum *sum)
{
    if (settings->dtype == DTYPE_F16)
        return 0x1p-24 * (1 + sum->terms);
    if (settings->dtype == DTYPE_BF16 || settings->tf32 || settings->process.ftz ||
        process_on_gpu(&settings->process))
        return sum->flushable + FLT_MIN * (1 + sum->terms);
    return 0x1p-149 * (1 + sum->terms);
}

/* `values` holds the pass's tensors by role, and the one with `role` is its result. */
static int check_result(const struct contents *contents, const struct pass *pass,
                        const struct operand values[ROLE_COUNT], enum role role, double *max_error,
                        struct error *err)
{
    const struct settings *settings = contents->problem->settings;
    const struct layer *layer = &settings->layers[pass->layer];
    const struct tensor *result = &contents->problem->tensors[pass->tensors[role]];
    size_t elements = result->elements;
    double affordable = WORK_LIMIT * (double)elements / layer_multiply_adds(layer);
    size_t positions = MIN((size_t)CLAMP(affordable, FEWEST_POSITIONS, MOST_POSITIONS), elements);
    double largest = 0, scale = 0, worst_error = 0, worst_excess = -INFINITY, worst_expected = 0,
           worst_actual = 0;
    size_t worst = 0;
    uint64_t state = contents->seed;

    for (size_t i = 0; i < positions; i++) {
        /* The first and last elements are corners, where padding goes wrong. */
        size_t index = positions == elements ? i
                       : i < 2               ? i * (elements - 1)
                                             : random_below(&state, elements);
        struct reference_sum sum = layer_kind_of(layer)->reference(layer, values, role, index);
        double actual = operand_at(values[role], (int64_t)index), error = fabs(actual - sum.value);

        if (isinf(actual) && settings->dtype == DTYPE_F16 && fabs(sum.value) > NEAR_F16_OVERFLOW)
            continue;
        if (!isfinite(actual))
            return error_set(err, CX_EFAIL, "wrong result: element %zu of the %s is %g, not %.6g",
                             index, result->name, actual, sum.value);
        largest = fmax(largest, fabs(sum.value));
        scale = fmax(scale, sqrt(sum.squares));
        worst_error = fmax(worst_error, error);
        if (error - underflow_allowance(settings, &sum) > worst_excess) {
            worst_excess = error - underflow_allowance(settings, &sum);
            worst_expected = sum.value;
            worst_actual = actual;
            worst = index;
        }
    }
    *max_error = fmax(*max_error, largest > 0 ? worst_error / largest : 0);
    if (worst_excess > relative_tolerance(settings) * fmax(largest, scale))
        return error_set(err, CX_EFAIL, "wrong result: element %zu of the %s is %.6g, not %.6g",
                         worst, result->name, worst_actual, worst_expected);
    return CX_OK;
}

static void count_subnormals(const float *values, size_t count, enum role role, struct visit *visit)
{
    double *share = role == ROLE_INPUT     ? &visit->subnormal_input
                    : role == ROLE_WEIGHTS ? &visit->subnormal_weights
                                           : &visit->subnormal_output;
    size_t found = 0;

    /* Test the bits, since under ftz a subnormal compares equal to zero. */
    for (size_t i = 0; i < count; i++)
        found += (float_bits(values[i]) & 0x7fffffffU) - 1 < 0x7fffffU;
    *share = fmax(*share, (double)found / (double)count);
}

struct verification {
    const struct contents *contents;
    struct tensor_reader reader;
    const char *save_prefix;
    size_t saved; /* the tensors before this index have been written already */
    struct visit *visit;
};

static int check_results(const struct verification *verification, const struct pass *pass,
                         struct readback readbacks[ROLE_COUNT], double *max_error,
                         struct error *err)
{
    const struct layer *layer = &verification->contents->problem->settings->layers[pass->layer];
    struct operand values[ROLE_COUNT] = {0};

    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (pass->tensors[role] != NO_TENSOR)
            values[role] = readback_operand(&readbacks[role]);
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (operand_exists(values[role]) && pass_writes(pass, role) &&
            layer_kind_of(layer)->reference)
            TRY(check_result(verification->contents, pass, values, role, max_error, err));
    return CX_OK;
}

static int read_tensor(struct verification *verification, size_t index, enum role role,
                       struct readback *readback, struct error *err)
{
    const struct tensor *tensor = &verification->contents->problem->tensors[index];
    uint64_t state = index;

    /* Subnormals are counted in all of the tensor's values, or in some from random places. */
    for (size_t i = 0; !readback->is_whole && i < SPOT_CHECKS; i++)
        APPEND(readback->indexes, readback->count, random_below(&state, readback->elements));
    size_t count = readback->is_whole ? readback->elements : readback->count;
    size_t spots = readback->is_whole ? count : SPOT_CHECKS;
    readback->values = malloc(count * sizeof *readback->values);
    if (!readback->values)
        return error_set(err, CX_EUNSUPPORTED, "the host has no room to check the output");
    TRY(verification->reader.read(verification->reader.context, index,
                                  readback->is_whole ? NULL : readback->indexes, count,
                                  readback->values, err));
    if (role != ROLE_BIAS)
        count_subnormals(readback->values + count - spots, spots, role, verification->visit);
    if (!verification->save_prefix || index < verification->saved)
        return CX_OK;
    verification->saved = index + 1;
    return npy_write(text_format("%s%s.npy", verification->save_prefix, tensor->name),
                     &tensor->shape, readback->values, err);
}

/* Copying a large tensor from a GPU takes far longer than timing it. So the check is first run on
 * zeros, to learn which elements it reads, and only those are fetched. */
static int verify_pass(struct verification *verification, const struct pass *pass,
                       struct error *err)
{
    const struct tensor *tensors = verification->contents->problem->tensors;
    bool partial = verification->reader.takes_indexes && !verification->save_prefix;
    struct readback readbacks[ROLE_COUNT] = {0};
    double ignored = 0;

    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (pass->tensors[role] != NO_TENSOR)
            readbacks[role] = (struct readback){.elements = tensors[pass->tensors[role]].elements,
                                                .is_whole = !partial};
    int rc = partial ? check_results(verification, pass, readbacks, &ignored, err) : CX_OK;
    for (enum role role = 0; rc == CX_OK && role < ROLE_COUNT; role++)
        if (pass->tensors[role] != NO_TENSOR)
            rc =
                read_tensor(verification, (size_t)pass->tensors[role], role, &readbacks[role], err);
    if (rc == CX_OK)
        rc = check_results(verification, pass, readbacks, &verification->visit->max_error, err);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        free(readbacks[role].indexes);
        free(readbacks[role].values);
    }
    return rc;
}

int verify_results(const struct contents *contents, struct tensor_reader reader,
                   const char *save_prefix, struct visit *visit, struct error *err)
{
    struct verification verification = {
        .contents = contents, .reader = reader, .save_prefix = save_prefix, .visit = visit};

    visit->max_error = NAN;
    for (size_t i = 0; i < contents->problem->pass_count; i++)
        TRY(verify_pass(&verification, &contents->problem->passes[i], err));
    return CX_OK;
}
