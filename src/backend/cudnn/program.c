#include "backend/cudnn/program.h"

#include "backend/cudnn/graph.h"
#include "util/mem.h"
#include "util/text.h"

/* What cudaMalloc gives, so that each part is aligned as a buffer of its own would be. */
enum { WORKSPACE_ALIGNMENT = 256 };

static size_t reserve_workspace(struct problem *problem, size_t bytes)
{
    size_t *total = &problem->tensors[problem_workspace(problem)].bytes;
    size_t offset = ROUND_UP(*total, WORKSPACE_ALIGNMENT);

    *total = bytes ? offset + bytes : *total;
    return offset;
}

static bool is_converted(const struct stage *stage, enum role role)
{
    return stage->kept[role].channels_last != stage->used[role].channels_last;
}

static struct array array_of(const struct problem *problem, size_t index, bool channels_last)
{
    static const uint32_t types[] = {
        [DTYPE_F32] = ELEMENT_F32, [DTYPE_F16] = ELEMENT_F16, [DTYPE_BF16] = ELEMENT_BF16};
    const struct tensor *tensor = &problem->tensors[index];
    struct array array = {.elements = tensor->elements,
                          .channels = 1,
                          .plane = 1,
                          .type = types[problem->settings->dtype]};

    for (int i = 1; i < tensor->shape.count; i++)
        *(i == 1 ? &array.channels : &array.plane) *= (uint64_t)tensor->shape.at[i];
    /* With one channel, or one position, the two layouts are the same bytes. */
    array.channels_last = channels_last && array.channels > 1 && array.plane > 1;
    return array;
}

struct array program_array(const struct program *program, size_t tensor, void *buffer)
{
    const struct problem *problem = program->problem;
    struct array array =
        array_of(problem, tensor,
                 graph_channels_last(problem->settings) && !problem_keeps_plain(problem, tensor));

    array.data = buffer;
    return array;
}

static void lay_out(struct program *program, struct stage *stage)
{
    struct problem *problem = program->problem;

    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (stage->pass->tensors[role] == NO_TENSOR)
            continue;
        size_t tensor = (size_t)stage->pass->tensors[role];
        stage->kept[role] = program_array(program, tensor, NULL);
        stage->used[role] = array_of(problem, tensor, graph_channels_last(problem->settings));
        if (is_converted(stage, role))
            stage->copy_offsets[role] = reserve_workspace(problem, problem->tensors[tensor].bytes);
    }
}

static bool has_bias_kernel(const struct stage *stage)
{
    return stage->pass->tensors[ROLE_BIAS] != NO_TENSOR && !stage->chosen.fused;
}

/* `problem->choice` lists the engine that each pass used before, separated by spaces. */
static int choose_plans(struct program *program, size_t *scratch_bytes, struct error *err)
{
    struct problem *problem = program->problem;
    struct names earlier = {0};
    int rc = CX_OK;

    names_split(&earlier, problem->choice ? problem->choice : "", ' ');
    *scratch_bytes = 0;
    for (size_t i = 0; rc == CX_OK && i < problem->pass_count; i++) {
        struct stage *stage = &program->stages[i];

        stage->pass = &problem->passes[i];
        rc = choose_plan(&program->plans, program->device->handle, problem->settings, stage->pass,
                         program->failed_plans, i < earlier.count ? earlier.items[i] : NULL,
                         &stage->chosen, err);
        rc = problem_blame_pass(problem, stage->pass, rc, err);
        *scratch_bytes = MAX(*scratch_bytes, (size_t)stage->chosen.workspace_bytes);
    }
    names_free(&earlier);
    return rc;
}

/* With setup = each the heuristic is part of what is timed, so its result must not be reused. */
static const char *describe_choice(const struct program *program)
{
    struct buffer names = {0};

    if (program->problem->settings->setup == SETUP_EACH)
        return NULL;
    for (size_t i = 0; i < program->problem->pass_count; i++) {
        buffer_separate(&names, " ");
        buffer_printf(&names, "%s", program->stages[i].chosen.name);
    }
    return buffer_finish(&names);
}

int program_build(struct program *program, struct error *err)
{
    size_t count = program->problem->pass_count, scratch_bytes;

    program->stages = NEW(struct stage, count);
    TRY(choose_plans(program, &scratch_bytes, err));
    for (struct stage *stage = program->stages; stage < program->stages + count; stage++) {
        lay_out(program, stage);
        problem_note_pass(program->problem, stage->pass,
                          (struct library_use){.library = "cuDNN",
                                               .version = program->device->cudnn_version,
                                               .algorithm = stage->chosen.name});
    }
    program->problem->choice = describe_choice(program);
    program->scratch_offset = reserve_workspace(program->problem, scratch_bytes);
    return CX_OK;
}

int program_replan(struct program *program, struct error *err)
{
    size_t scratch_bytes;

    APPEND(program->retired, program->retired_count, program->plans);
    program->plans = (struct descriptors){0};
    TRY(choose_plans(program, &scratch_bytes, err));
    if (scratch_bytes && program->scratch_offset + scratch_bytes >
                             program->problem->tensors[problem_workspace(program->problem)].bytes)
        return error_set(err, CX_EFAIL, "cuDNN chose another plan the second time");
    return CX_OK;
}

void program_drop_retired(struct program *program)
{
    while (program->retired_count)
        descriptors_trim(&program->retired[--program->retired_count], 0);
}

static int bind_stage(struct program *program, struct stage *stage, void *const *buffers,
                      struct error *err)
{
    char *workspace = buffers[problem_workspace(program->problem)];
    void *scratch = stage->chosen.workspace_bytes ? workspace + program->scratch_offset : NULL,
         *pointers[ROLE_COUNT];
    int64_t uids[ROLE_COUNT], count = 0;

    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (stage->pass->tensors[role] == NO_TENSOR)
            continue;
        stage->kept[role].data = buffers[stage->pass->tensors[role]];
        stage->used[role].data = is_converted(stage, role) ? workspace + stage->copy_offsets[role]
                                                           : stage->kept[role].data;
        if (role != ROLE_BIAS || stage->chosen.fused) {
            uids[count] = graph_uid(role);
            pointers[count++] = stage->used[role].data;
        }
    }
    return descriptors_add(
        &program->packs, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
        ATTRIBUTES(ATTRIBUTE(VARIANT_PACK_UNIQUE_IDS, INT64, count, uids),
                   ATTRIBUTE(VARIANT_PACK_DATA_POINTERS, VOID_PTR, count, pointers),
                   ATTRIBUTE(VARIANT_PACK_WORKSPACE, VOID_PTR, 1, &scratch)),
        &stage->pack, err);
}

int program_bind(struct program *program, void *const *buffers, struct error *err)
{
    size_t bytes = program->problem->tensor_count * sizeof *buffers;

    if (memcmp(program->bound, buffers, bytes) == 0)
        return CX_OK;
    descriptors_trim(&program->packs, 0);
    for (size_t i = 0; i < program->problem->pass_count; i++)
        TRY(bind_stage(program, &program->stages[i], buffers, err));
    memcpy(program->bound, buffers, bytes);
    return CX_OK;
}

static int launch(const struct program *program, enum kernel kernel, struct array to,
                  struct array from, struct error *err)
{
    return device_launch(program->device, kernel, (struct kernel_arguments){.to = to, .from = from},
                         err);
}

/* Converts a pass's operands to the plan's layout, or with `results`, its results back from it. */
static int convert(const struct program *program, const struct stage *stage, bool results,
                   struct error *err)
{
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (is_converted(stage, role) && pass_writes(stage->pass, role) == results)
            TRY(launch(program, KERNEL_CONVERT, (results ? stage->kept : stage->used)[role],
                       (results ? stage->used : stage->kept)[role], err));
    return CX_OK;
}

int program_convert(const struct program *program, struct error *err)
{
    for (size_t i = 0; i < program->problem->pass_count; i++) {
        TRY(convert(program, &program->stages[i], false, err));
        TRY(convert(program, &program->stages[i], true, err));
    }
    return CX_OK;
}

static int run_stage(const struct program *program, struct stage *stage, struct error *err)
{
    TRY(convert(program, stage, false, err));
    if (CUDNN(cudnnBackendExecute, program->device->handle, stage->chosen.plan, stage->pack) !=
        CX_OK) {
        if (!stage->has_run && !stage->chosen.was_named)
            names_add(program->failed_plans, choose_tag(stage->pass, stage->chosen.name));
        return CX_EFAIL;
    }
    stage->has_run = true;
    if (has_bias_kernel(stage) && pass_writes(stage->pass, ROLE_BIAS))
        TRY(launch(program, KERNEL_SUM_BIAS, stage->used[ROLE_BIAS], stage->used[ROLE_OUTPUT],
                   err));
    else if (has_bias_kernel(stage))
        TRY(launch(program, KERNEL_ADD_BIAS, stage->used[ROLE_OUTPUT], stage->used[ROLE_BIAS],
                   err));
    return convert(program, stage, true, err);
}

int program_run(const struct program *program, struct error *err)
{
    for (size_t i = 0; i < program->problem->pass_count; i++)
        TRY(run_stage(program, &program->stages[i], err));
    return CX_OK;
}

size_t program_launches(const struct program *program)
{
    size_t launches = 0;

    for (size_t i = 0; i < program->problem->pass_count; i++) {
        launches += 1 + has_bias_kernel(&program->stages[i]);
        for (enum role role = 0; role < ROLE_COUNT; role++)
            launches += is_converted(&program->stages[i], role);
    }
    return launches;
}

void program_free(struct program *program)
{
    program_drop_retired(program);
    descriptors_trim(&program->packs, 0);
    descriptors_trim(&program->plans, 0);
    free(program->retired);
    free(program->stages);
    *program = (struct program){0};
}
