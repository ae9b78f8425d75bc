#include "backend/cudnn/program.h"

#include "backend/cudnn/graph.h"
#include "util/mem.h"
#include "util/text.h"

enum { WORKSPACE_ALIGNMENT = 256 };

static size_t reserve_workspace(struct problem *problem, size_t bytes)
{
    size_t *total = &problem->slots[problem_workspace(problem)].bytes;
    size_t offset = ROUND_UP(*total, WORKSPACE_ALIGNMENT);

    *total = bytes ? offset + bytes : *total;
    return offset;
}

static const struct slot *slot_of(const struct program *program, size_t layer, enum role role)
{
    return &program->problem->slots[problem_slot(layer, role)];
}

static bool is_converted(const struct stage *stage, enum role role)
{
    return stage->kept[role].channels_last != stage->used[role].channels_last;
}

static bool is_written(const struct program *program, size_t layer, enum role role)
{
    return slot_of(program, layer, role)->use == USE_RESULT &&
           slot_of(program, layer, role)->layer == layer;
}

static void lay_out(struct program *program, size_t layer)
{
    static const uint32_t types[] = {
        [DTYPE_F32] = ELEMENT_F32, [DTYPE_F16] = ELEMENT_F16, [DTYPE_BF16] = ELEMENT_BF16};
    const struct settings *settings = program->problem->settings;
    struct stage *stage = &program->stages[layer];

    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct slot *slot = slot_of(program, layer, role);
        struct array array = {
            .elements = slot->elements, .channels = 1, .plane = 1, .type = types[settings->dtype]};

        for (int i = 1; i < slot->shape.count; i++)
            *(i == 1 ? &array.channels : &array.plane) *= (uint64_t)slot->shape.at[i];
        /* With one channel, or one position, the two layouts are the same bytes. */
        array.channels_last =
            graph_channels_last(settings) && array.channels > 1 && array.plane > 1;
        stage->used[role] = stage->kept[role] = array;
        if (problem_keeps_plain(program->problem, problem_slot(layer, role)))
            stage->kept[role].channels_last = false;
        if (is_converted(stage, role))
            stage->copy_offsets[role] = reserve_workspace(program->problem, slot->bytes);
    }
}

static bool has_bias_kernel(const struct program *program, size_t layer)
{
    return slot_of(program, layer, ROLE_BIAS)->use != USE_NONE &&
           !program->stages[layer].choice.fused;
}

static int choose_plans(struct program *program, size_t *scratch_bytes, struct error *err)
{
    const struct settings *settings = program->problem->settings;

    *scratch_bytes = 0;
    for (size_t layer = 0; layer < settings->layer_count; layer++) {
        struct choice *choice = &program->stages[layer].choice;

        TRY(choose_plan(&program->plans, program->device->handle, settings, layer, choice, err));
        *scratch_bytes = MAX(*scratch_bytes, (size_t)choice->workspace_bytes);
    }
    return CX_OK;
}

int program_build(struct program *program, struct error *err)
{
    size_t layers = program->problem->settings->layer_count, scratch_bytes;

    program->stages = NEW(struct stage, layers);
    TRY(choose_plans(program, &scratch_bytes, err));
    for (size_t layer = 0; layer < layers; layer++) {
        lay_out(program, layer);
        problem_name_layer(program->problem, layer, program->stages[layer].choice.name);
    }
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
                             program->problem->slots[problem_workspace(program->problem)].bytes)
        return error_set(err, CX_EFAIL, "cuDNN chose another plan the second time");
    return CX_OK;
}

void program_drop_retired(struct program *program)
{
    while (program->retired_count)
        descriptors_trim(&program->retired[--program->retired_count], 0);
}

static int bind_stage(struct program *program, size_t layer, void *const *buffers,
                      struct error *err)
{
    struct stage *stage = &program->stages[layer];
    char *workspace = buffers[problem_workspace(program->problem)];
    void *scratch = stage->choice.workspace_bytes ? workspace + program->scratch_offset : NULL,
         *pointers[ROLE_COUNT];
    int64_t uids[ROLE_COUNT], count = 0;

    for (enum role role = 0; role < ROLE_COUNT; role++) {
        stage->kept[role].data = buffers[problem_slot(layer, role)];
        stage->used[role].data = is_converted(stage, role) ? workspace + stage->copy_offsets[role]
                                                           : stage->kept[role].data;
        if (role != ROLE_BIAS || stage->choice.fused) {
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
    size_t bytes = program->problem->slot_count * sizeof *buffers;

    if (memcmp(program->bound, buffers, bytes) == 0)
        return CX_OK;
    descriptors_trim(&program->packs, 0);
    for (size_t layer = 0; layer < program->problem->settings->layer_count; layer++)
        TRY(bind_stage(program, layer, buffers, err));
    memcpy(program->bound, buffers, bytes);
    return CX_OK;
}

static int launch(const struct program *program, enum kernel kernel, struct array to,
                  struct array from, struct error *err)
{
    return device_launch(program->device, kernel, (struct kernel_arguments){to, from}, err);
}

/* The operands on their way in, or the `results` on their way out. */
static int convert(const struct program *program, size_t layer, bool results, struct error *err)
{
    const struct stage *stage = &program->stages[layer];

    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (is_converted(stage, role) && is_written(program, layer, role) == results)
            TRY(launch(program, KERNEL_CONVERT, (results ? stage->kept : stage->used)[role],
                       (results ? stage->used : stage->kept)[role], err));
    return CX_OK;
}

int program_convert(const struct program *program, struct error *err)
{
    for (size_t layer = 0; layer < program->problem->settings->layer_count; layer++) {
        TRY(convert(program, layer, false, err));
        TRY(convert(program, layer, true, err));
    }
    return CX_OK;
}

static int run_stage(const struct program *program, size_t layer, struct error *err)
{
    const struct stage *stage = &program->stages[layer];

    TRY(convert(program, layer, false, err));
    if (CUDNN(cudnnBackendExecute, program->device->handle, stage->choice.plan, stage->pack) !=
        CX_OK)
        return CX_EFAIL;
    if (has_bias_kernel(program, layer) && is_written(program, layer, ROLE_BIAS))
        TRY(launch(program, KERNEL_SUM_BIAS, stage->used[ROLE_BIAS], stage->used[ROLE_OUTPUT],
                   err));
    else if (has_bias_kernel(program, layer))
        TRY(launch(program, KERNEL_ADD_BIAS, stage->used[ROLE_OUTPUT], stage->used[ROLE_BIAS],
                   err));
    return convert(program, layer, true, err);
}

int program_run(const struct program *program, struct error *err)
{
    for (size_t layer = 0; layer < program->problem->settings->layer_count; layer++)
        TRY(run_stage(program, layer, err));
    return CX_OK;
}

size_t program_launches(const struct program *program)
{
    size_t launches = 0;

    for (size_t layer = 0; layer < program->problem->settings->layer_count; layer++) {
        launches += 1 + has_bias_kernel(program, layer);
        for (enum role role = 0; role < ROLE_COUNT; role++)
            launches += is_converted(&program->stages[layer], role);
    }
    return launches;
}

struct array program_array(const struct program *program, size_t slot, void *buffer)
{
    size_t layer = program->problem->slots[slot].layer;
    struct array array = program->stages[layer].kept[slot - problem_slot(layer, ROLE_INPUT)];

    array.data = buffer;
    return array;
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
