#include "worker/problem.h"

#include "util/text.h"
#include "util/units.h"

static const enum use uses[][ROLE_COUNT] = {
    [DIRECTION_FORWARD] = {USE_OPERAND, USE_OPERAND, USE_OPERAND, USE_RESULT},
    [DIRECTION_BACKWARD_DATA] = {USE_RESULT, USE_OPERAND, USE_NONE, USE_OPERAND},
    [DIRECTION_BACKWARD_WEIGHTS] = {USE_OPERAND, USE_RESULT, USE_RESULT, USE_OPERAND},
};

int problem_check_counts(const struct settings *s, struct error *err)
{
    if (s->iterations < 1 || s->iterations > ITERATIONS_MAX || s->ops_per_iter < 1 ||
        s->warmup < 0 || s->refresh < 0)
        return error_set(err, CX_EUNSUPPORTED, "a count in the request is out of range");
    return CX_OK;
}

int problem_check_memory(double bytes, double free_bytes, struct error *err)
{
    if (bytes > free_bytes)
        return error_set(err, CX_EUNSUPPORTED, "it needs %s of memory, and %s is free",
                         units_bytes(bytes), units_bytes(free_bytes));
    return CX_OK;
}

void problem_init(struct problem *problem, const struct settings *settings)
{
    problem->settings = settings;
    problem->implementation = NULL;
    problem->launches = settings->layer_count;
    problem->slot_count = 3 * settings->layer_count + 2;
    for (size_t i = 0; i < settings->layer_count; i++) {
        const struct layer *layer = &settings->layers[i];

        for (enum role role = i ? ROLE_WEIGHTS : ROLE_INPUT; role < ROLE_COUNT; role++) {
            struct slot *slot = &problem->slots[problem_slot(i, role)];

            slot->use =
                role == ROLE_BIAS && !layer->bias ? USE_NONE : uses[settings->direction][role];
            slot->parameter = role == ROLE_WEIGHTS || role == ROLE_BIAS;
            slot->layer = i;
            slot->shape = layer_shape(layer, role);
            slot->elements = slot->use == USE_NONE ? 0 : (size_t)dims_product(&slot->shape);
            slot->bytes = slot->elements * dtype_bytes(settings->dtype);
        }
    }
    problem->slots[problem_workspace(problem)] = (struct slot){.use = USE_WORKSPACE};
}

bool problem_keeps_plain(const struct problem *problem, size_t slot)
{
    enum reorder reorder = problem->settings->reorder;

    if (problem->slots[slot].parameter)
        return reorder == REORDER_WEIGHTS || reorder == REORDER_ALL;
    bool at_an_end = slot == 0 || slot + 1 == problem_workspace(problem);
    return at_an_end && (reorder == REORDER_DATA || reorder == REORDER_ALL);
}

void problem_name_layer(struct problem *problem, size_t layer, const char *implementation)
{
    problem->implementation =
        layer ? text_format("%s, then %s", problem->implementation, implementation)
              : text_intern(implementation);
}
