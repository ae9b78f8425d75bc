#include "backend/onednn/program.h"

#include "backend/onednn/choose.h"
#include "util/mem.h"

enum { WORKSPACE_ALIGNMENT = 4096 };

static const int argument_ids[][ROLE_COUNT] = {
    [DIRECTION_FORWARD] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST},
    [DIRECTION_BACKWARD_DATA] = {DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, 0, DNNL_ARG_DIFF_DST},
    [DIRECTION_BACKWARD_WEIGHTS] = {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_BIAS,
                                    DNNL_ARG_DIFF_DST},
};

/* Takes over the format. The new view is the program's last. */
static int add_view(struct program *program, struct format format, size_t slot, struct error *err)
{
    struct slot *home = &program->problem->slots[slot];
    size_t offset = 0;

    if (home->use == USE_WORKSPACE)
        offset = ROUND_UP(home->bytes, WORKSPACE_ALIGNMENT);
    else
        program->kept[slot] = program->view_count;
    home->bytes = offset + dnnl_memory_desc_get_size(format.desc);
    APPEND(program->views, program->view_count,
           (struct view){.format = format, .slot = slot, .offset = offset});
    return onednn_check(dnnl_memory_create(&program->views[program->view_count - 1].memory,
                                           format.desc, program->engine, DNNL_MEMORY_NONE),
                        "create a memory object", err);
}

int program_create_reorder(dnnl_engine_t engine, const struct format *from, const struct format *to,
                           dnnl_primitive_t *reorder, struct error *err)
{
    dnnl_primitive_desc_t description;

    DNNL_TRY(dnnl_reorder_primitive_desc_create(&description, from->desc, engine, to->desc, engine,
                                                NULL),
             "plan a conversion");
    dnnl_status_t status = dnnl_primitive_create(reorder, description);
    dnnl_primitive_desc_destroy(description);
    return onednn_check(status, "create a conversion", err);
}

static int add_reorder(struct program *program, size_t from, size_t to, struct error *err)
{
    const struct view *source = &program->views[from], *target = &program->views[to];
    struct step step = {
        .arguments = {{DNNL_ARG_FROM, source->memory}, {DNNL_ARG_TO, target->memory}},
        .argument_count = 2};

    TRY(program_create_reorder(program->engine, &source->format, &target->format, &step.primitive,
                               err));
    APPEND(program->steps, program->step_count, step);
    return CX_OK;
}

/* Finds the view that the convolution uses for a tensor: the slot's own, or a converted copy. */
static int place_tensor(struct program *program, const_dnnl_primitive_desc_t convolution,
                        size_t layer, enum role role, size_t *view, struct error *err)
{
    const struct settings *settings = program->problem->settings;
    size_t slot = problem_slot(layer, role);
    struct format wanted = {0}, plain = {0};
    bool placed = role == ROLE_INPUT && layer > 0;

    if (!placed && problem_keeps_plain(program->problem, slot)) {
        int rc = choose_format(&plain, settings, layer, role, LAYOUT_NCHW, err);
        if (rc != CX_OK)
            format_destroy(&plain);
        TRY(rc);
        TRY(add_view(program, plain, slot, err));
        placed = true;
    }
    DNNL_TRY(format_query(&wanted, convolution, argument_ids[settings->direction][role]),
             "name a tensor's layout");
    if (placed &&
        dnnl_memory_desc_equal(wanted.desc, program->views[program->kept[slot]].format.desc)) {
        format_destroy(&wanted);
        *view = program->kept[slot];
        return CX_OK;
    }
    *view = program->view_count;
    return add_view(program, wanted, placed ? problem_workspace(program->problem) : slot, err);
}

static int add_scratch(struct program *program, const_dnnl_primitive_desc_t convolution,
                       struct step *step, struct error *err)
{
    struct format scratch = {0};

    if (!choose_scratch_bytes(convolution))
        return CX_OK;
    DNNL_TRY(format_query(&scratch, convolution, DNNL_ARG_SCRATCHPAD), "size its scratchpad");
    TRY(add_view(program, scratch, problem_workspace(program->problem), err));
    step->arguments[step->argument_count++] =
        (dnnl_exec_arg_t){DNNL_ARG_SCRATCHPAD, program->views[program->view_count - 1].memory};
    return CX_OK;
}

static int add_layer(struct program *program, const_dnnl_primitive_desc_t convolution, size_t layer,
                     struct error *err)
{
    const struct problem *problem = program->problem;
    struct step step = {.convolution = true, .layer = layer};
    size_t written_copies[ROLE_COUNT] = {0}; /* view 0 is never a copy */

    for (enum role role = 0; role < ROLE_COUNT; role++) {
        size_t slot = problem_slot(layer, role), view;

        if (problem->slots[slot].use == USE_NONE)
            continue;
        TRY(place_tensor(program, convolution, layer, role, &view, err));
        step.arguments[step.argument_count++] = (dnnl_exec_arg_t){
            argument_ids[problem->settings->direction][role], program->views[view].memory};
        if (view == program->kept[slot])
            continue;
        if (problem->slots[slot].use == USE_RESULT && problem->slots[slot].layer == layer)
            written_copies[role] = view;
        else
            TRY(add_reorder(program, program->kept[slot], view, err));
    }
    TRY(add_scratch(program, convolution, &step, err));
    DNNL_TRY(dnnl_primitive_create(&step.primitive, convolution), "create the convolution");
    APPEND(program->steps, program->step_count, step);
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (written_copies[role])
            TRY(add_reorder(program, written_copies[role], program->kept[problem_slot(layer, role)],
                            err));
    return CX_OK;
}

int program_build(struct program *program, struct error *err)
{
    const struct settings *settings = program->problem->settings;

    for (size_t layer = 0; layer < settings->layer_count; layer++) {
        dnnl_primitive_desc_t convolution;
        const char *name;

        TRY(choose_implementation(program->engine, settings, layer, &convolution, &name, err));
        problem_name_layer(program->problem, layer, name);
        int rc = add_layer(program, convolution, layer, err);
        dnnl_primitive_desc_destroy(convolution);
        TRY(rc);
    }
    return CX_OK;
}

int program_rebuild_convolutions(struct program *program, struct error *err)
{
    for (size_t i = 0; i < program->step_count; i++) {
        struct step *step = &program->steps[i];
        dnnl_primitive_desc_t convolution;
        const char *name;

        if (!step->convolution)
            continue;
        TRY(choose_implementation(program->engine, program->problem->settings, step->layer,
                                  &convolution, &name, err));
        dnnl_primitive_destroy(step->primitive);
        step->primitive = NULL;
        dnnl_status_t status = dnnl_primitive_create(&step->primitive, convolution);
        dnnl_primitive_desc_destroy(convolution);
        DNNL_TRY(status, "create the convolution");
    }
    return CX_OK;
}

int program_bind(struct program *program, void *const *buffers, struct error *err)
{
    for (size_t i = 0; i < program->view_count; i++) {
        struct view *view = &program->views[i];
        void *address = (char *)buffers[view->slot] + view->offset;

        if (address != view->bound)
            DNNL_TRY(dnnl_memory_set_data_handle(view->memory, address), "attach a buffer");
        view->bound = address;
    }
    return CX_OK;
}

int program_run(const struct program *program, dnnl_stream_t stream, struct error *err)
{
    for (size_t i = 0; i < program->step_count; i++) {
        const struct step *step = &program->steps[i];

        DNNL_TRY(
            dnnl_primitive_execute(step->primitive, stream, step->argument_count, step->arguments),
            "execute");
    }
    return CX_OK;
}

int program_convert(const struct program *program, dnnl_stream_t stream, struct error *err)
{
    for (const struct step *step = program->steps; step < program->steps + program->step_count;
         step++)
        if (!step->convolution)
            DNNL_TRY(dnnl_primitive_execute(step->primitive, stream, step->argument_count,
                                            step->arguments),
                     "convert");
    return CX_OK;
}

void program_free(struct program *program)
{
    for (size_t i = 0; i < program->step_count; i++)
        dnnl_primitive_destroy(program->steps[i].primitive);
    for (size_t i = 0; i < program->view_count; i++) {
        dnnl_memory_destroy(program->views[i].memory);
        format_destroy(&program->views[i].format);
    }
    free(program->steps);
    free(program->views);
    *program = (struct program){0};
}
