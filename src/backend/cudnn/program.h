/* One operation as the launches that carry it out: for each pass a cuDNN plan, and around it any
 * conversions and bias kernels of ours. */
#ifndef CX_CUDNN_PROGRAM_H
#define CX_CUDNN_PROGRAM_H

#include "backend/cudnn/choose.h"
#include "backend/cudnn/device.h"
#include "worker/problem.h"

struct stage {
    const struct pass *pass;
    struct chosen_plan chosen;
    descriptor pack;
    bool has_run;
    /* For each role: the tensor as it is kept, and as the plan uses it. They differ where
     * `reorder` keeps it plain; the copy then lies in the workspace. */
    struct array kept[ROLE_COUNT], used[ROLE_COUNT];
    size_t copy_offsets[ROLE_COUNT];
};

struct program {
    const struct device *device;
    struct problem *problem;
    /* Tags from choose_tag. A plan that the heuristic chose is added if its first run fails. */
    struct names *failed_plans;
    struct stage *stages;
    struct descriptors plans, packs;
    struct descriptors *retired; /* replaced plans, which queued work may still be using */
    size_t retired_count;
    void *bound[TENSORS_MAX];
    size_t scratch_offset;
};

/* The caller sets the first three members, zeroes the rest, and frees it even on failure. */
int program_build(struct program *program, struct error *err);
int program_replan(struct program *program, struct error *err);
/* Only after a drain. */
void program_drop_retired(struct program *program);
int program_bind(struct program *program, void *const *buffers, struct error *err);
int program_run(const struct program *program, struct error *err);
/* Runs only the conversions. */
int program_convert(const struct program *program, struct error *err);
void program_free(struct program *program);

/* Describes the tensor's type and layout in `buffer`. */
struct array program_array(const struct program *program, size_t tensor, void *buffer);
/* Launches of ours and of cuDNN's plans in one operation. */
size_t program_launches(const struct program *program);

#endif
