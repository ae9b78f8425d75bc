/* The buffers that an operation needs, in numbered slots:
 *
 *     input | weights, bias, output | weights, bias, output | ... | workspace
 *             layer 0                 layer 1
 *
 * A layer's input is the slot before its weights. Going backward, a slot holds its tensor's
 * gradient where that is what the operation reads or writes. */
#ifndef CX_WORKER_PROBLEM_H
#define CX_WORKER_PROBLEM_H

#include "model/settings.h"

enum use { USE_NONE, USE_OPERAND, USE_RESULT, USE_WORKSPACE };
enum { SLOTS_MAX = 3 * LAYERS_MAX + 2 };

struct slot {
    enum use use;
    bool parameter; /* weights or bias */
    size_t layer;
    struct dims shape;
    size_t elements;
    size_t bytes; /* dense to begin with; a back end's plan may raise it */
};

struct problem {
    const struct settings *settings;
    struct slot slots[SLOTS_MAX];
    size_t slot_count;
    /* Set by the back end's plan. */
    const char *implementation;
    size_t launches; /* in one operation, for a device with a gate */
};

static inline size_t problem_slot(size_t layer, enum role role)
{
    return 3 * layer + role;
}

static inline size_t problem_workspace(const struct problem *problem)
{
    return problem->slot_count - 1;
}

/* CX_EUNSUPPORTED, with the reason, for what a worker must not attempt. */
int problem_check_counts(const struct settings *settings, struct error *err);
int problem_check_memory(double bytes, double free_bytes, struct error *err);

/* The settings must pass settings_check, and their tensors must fit in a size_t. */
void problem_init(struct problem *problem, const struct settings *settings);
/* Whether `reorder` keeps the slot in plain nchw: weights, or the data at either end of the chain.
 */
bool problem_keeps_plain(const struct problem *problem, size_t slot);
/* Adds one layer's implementation to the chain's name. */
void problem_name_layer(struct problem *problem, size_t layer, const char *implementation);

#endif
