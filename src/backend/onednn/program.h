/* One operation as the primitives that carry it out: convolutions, and the conversions between
 * the layouts in which tensors are kept and those that the convolutions want. */
#ifndef CX_ONEDNN_PROGRAM_H
#define CX_ONEDNN_PROGRAM_H

#include "backend/onednn/compat.h"

struct step {
    const char *name; /* its kind and its kernel, as oneDNN's own log has them */
    dnnl_primitive_t primitive;
    dnnl_exec_arg_t arguments[ROLE_COUNT + 1];
    int argument_count;
    const struct pass *pass; /* NULL for a conversion */
};

/* A tensor's values in one layout. Converted copies and scratch share the workspace's buffer. */
struct view {
    struct format format;
    dnnl_memory_t memory;
    size_t tensor; /* the tensor whose buffer holds this view */
    size_t offset;
    void *bound;
};

struct program {
    dnnl_engine_t engine;
    struct problem *problem;
    struct step *steps;
    size_t step_count;
    struct view *views;
    size_t view_count;
    size_t *kept; /* for each tensor, the index of the view that holds it between passes */
    size_t kept_count;
};

/* The caller sets `engine` and `problem`, zeroes the rest, and frees it even on failure. */
int program_build(struct program *program, struct error *err);
int program_rebuild_convolutions(struct program *program, struct error *err);
int program_bind(struct program *program, void *const *buffers, struct error *err);
void program_free(struct program *program);

int program_create_reorder(dnnl_engine_t engine, const struct format *from, const struct format *to,
                           dnnl_primitive_t *reorder, struct error *err);

#endif
