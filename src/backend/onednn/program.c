#include "backend/onednn/program.h"

#include "backend/onednn/choose.h"
#include "util/mem.h"
#include "util/text.h"

/* A page, which is what oneDNN aligns its own scratch memory to. */
enum { WORKSPACE_ALIGNMENT = 4096 };
/* A smaller scratchpad holds only a kernel's bookkeeping, so it is not reported as scratch. */
enum { LEAST_SCRATCH = 2 * WORKSPACE_ALIGNMENT };

static const int argument_ids[][ROLE_COUNT] = {
    [DIRECTION_FORWARD] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST},
    [DIRECTION_BACKWARD_DATA] = {DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, 0, DNNL_ARG_DIFF_DST},
    [DIRECTION_BACKWARD_WEIGHTS] = {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_BIAS,
                                    DNNL_ARG_DIFF_DST},
};

/* Appends a view to the program, which then owns the format. */
static int add_view(struct program *program, struct format format, size_t tensor, struct error *err)
{
    struct tensor *holder = &program->problem->tensors[tensor];
    size_t offset = 0;

    if (holder->use == USE_WORKSPACE)
        offset = ROUND_UP(holder->bytes, WORKSPACE_ALIGNMENT);
    holder->bytes = offset + dnnl_memory_desc_get_size(format.desc);
    APPEND(program->views, program->view_count,
           (struct view){.format = format, .tensor = tensor, .offset = offset});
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

static void add_step(struct program *program, struct step step)
{
    const_dnnl_primitive_desc_t description;

    dnnl_primitive_get_primitive_desc(step.primitive, &description);
    const char *kind = !step.pass ? "reorder"
                       : program->problem->settings->layers[step.pass->layer].transposed
                           ? "deconvolution"
                           : "convolution";
    step.name = text_format("%s %s", kind, onednn_kernel_name(description));
    APPEND(program->steps, program->step_count, step);
}

static int add_reorder(struct program *program, size_t from, size_t to, struct error *err)
{
    const struct view *source = &program->views[from], *target = &program->views[to];
    struct step step = {
        .arguments = {{DNNL_ARG_FROM, source->memory}, {DNNL_ARG_TO, target->memory}},
        .argument_count = 2};

    TRY(program_create_reorder(program->engine, &source->format, &target->format, &step.primitive,
                               err));
    add_step(program, step);
    return CX_OK;
}

/* The first pass to use a tensor decides the layout in which it is kept, unless `reorder` does. */
static int keep_tensor(struct program *program, const_dnnl_primitive_desc_t convolution,
                       const struct pass *pass, enum role role, struct error *err)
{
    size_t tensor = (size_t)pass->tensors[role];
    struct format format = {0};
    int rc =
        problem_keeps_plain(program->problem, tensor)
            ? choose_format(&format, program->problem->settings, pass->layer, role, LAYOUT_NCHW,
                            err)
            : onednn_check(format_query(&format, convolution, argument_ids[pass->direction][role]),
                           "name a tensor's layout", err);

    if (rc != CX_OK)
        format_destroy(&format);
    TRY(rc);
    APPEND(program->kept, program->kept_count, program->view_count);
    return add_view(program, format, tensor, err);
}

/* Finds the view that the convolution uses for a tensor: the kept one, or a converted copy. */
static int place_tensor(struct program *program, const_dnnl_primitive_desc_t convolution,
                        const struct pass *pass, enum role role, size_t *view, struct error *err)
{
    size_t tensor = (size_t)pass->tensors[role];
    struct format wanted = {0};

    if (tensor == program->kept_count)
        TRY(keep_tensor(program, convolution, pass, role, err));
    DNNL_TRY(format_query(&wanted, convolution, argument_ids[pass->direction][role]),
             "name a tensor's layout");
    *view = program->kept[tensor];
    if (dnnl_memory_desc_equal(wanted.desc, program->views[*view].format.desc)) {
        format_destroy(&wanted);
        return CX_OK;
    }
    *view = program->view_count;
    return add_view(program, wanted, problem_workspace(program->problem), err);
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

static int add_pass(struct program *program, const_dnnl_primitive_desc_t convolution,
                    const struct pass *pass, struct error *err)
{
    struct step step = {.pass = pass};
    size_t written_copies[ROLE_COUNT] = {0}; /* view 0 is never a copy */

    for (enum role role = 0; role < ROLE_COUNT; role++) {
        size_t view;

        if (pass->tensors[role] == NO_TENSOR)
            continue;
        TRY(place_tensor(program, convolution, pass, role, &view, err));
        step.arguments[step.argument_count++] =
            (dnnl_exec_arg_t){argument_ids[pass->direction][role], program->views[view].memory};
        if (view == program->kept[pass->tensors[role]])
            continue;
        if (pass_writes(pass, role))
            written_copies[role] = view;
        else
            TRY(add_reorder(program, program->kept[pass->tensors[role]], view, err));
    }
    TRY(add_scratch(program, convolution, &step, err));
    DNNL_TRY(dnnl_primitive_create(&step.primitive, convolution), "create the convolution");
    add_step(program, step);
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (written_copies[role])
            TRY(add_reorder(program, written_copies[role], program->kept[pass->tensors[role]],
                            err));
    return CX_OK;
}

int program_build(struct program *program, struct error *err)
{
    struct problem *problem = program->problem;

    for (const struct pass *pass = problem->passes; pass < problem->passes + problem->pass_count;
         pass++) {
        dnnl_primitive_desc_t convolution;
        const char *name;
        int rc = choose_implementation(program->engine, problem->settings, pass, &convolution,
                                       &name, err);

        TRY(problem_blame_pass(problem, pass, rc, err));
        problem_note_pass(
            problem, pass,
            (struct library_use){
                .library = "oneDNN",
                .version = onednn_version(),
                .algorithm = name,
                .scratch = choose_scratch_bytes(convolution) >= LEAST_SCRATCH ? "yes" : "no"});
        rc = add_pass(program, convolution, pass, err);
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

        if (!step->pass)
            continue;
        TRY(choose_implementation(program->engine, program->problem->settings, step->pass,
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
        void *address = (char *)buffers[view->tensor] + view->offset;

        if (address != view->bound)
            DNNL_TRY(dnnl_memory_set_data_handle(view->memory, address), "attach a buffer");
        view->bound = address;
    }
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
    free(program->kept);
    *program = (struct program){0};
}
