/* One layer, or a chain in which each layer's output is the next one's input. */
#include "model/workload.h"

static bool is_complete(const struct settings *settings)
{
    struct error ignored;

    for (size_t i = 0; i < settings->layer_count; i++)
        if (layer_check(&settings->layers[i], NULL, &ignored) != CX_OK)
            return false;
    return settings->layer_count > 0;
}

static const char *contradiction(const struct settings *s)
{
    if (s->layer_count > 1 && !settings_runs(s, DIRECTION_FORWARD))
        return "a chain needs direction = forward or training";
    if (s->layer_count > 1 && data_kind_of(s->weights) == DATA_FILE)
        return "one weights file cannot serve every layer of a chain";
    if (s->direction == DIRECTION_BACKWARD_WEIGHTS && s->refresh &&
        s->refresh_target == TARGET_WEIGHTS)
        return "backward_weights reads no weights, so there are none to refresh";
    if (s->direction == DIRECTION_BACKWARD_WEIGHTS && data_kind_of(s->weights) == DATA_FILE)
        return "backward_weights reads no weights, so a weights file would go unused";
    return NULL;
}

static int check(const struct settings *settings, struct error *err)
{
    if (settings->layer_count < 1 || settings->layer_count > LAYERS_MAX)
        return error_set(err, CX_EUNSUPPORTED, "a chain has from 1 to %d layers", LAYERS_MAX);
    for (size_t i = 0; i < settings->layer_count; i++) {
        const struct layer *layer = &settings->layers[i];

        if (layer_check(layer, NULL, err) != CX_OK)
            return settings->layer_count == 1
                       ? CX_EUNSUPPORTED
                       : error_set(err, CX_EUNSUPPORTED, "layer %zu: %s", i + 1, err->message);
        struct dims expected = i ? layer_shape(layer - 1, ROLE_OUTPUT) : layer->input;
        if (!dims_equal(&expected, &layer->input))
            return error_set(err, CX_EUNSUPPORTED, "layer %zu does not fit the one before", i + 1);
    }
    const char *reason = contradiction(settings);
    return reason ? error_set(err, CX_EUNSUPPORTED, "%s", reason) : CX_OK;
}

static double count_flops(const struct settings *settings)
{
    double flops = 0;

    for (size_t i = 0; i < settings->layer_count; i++)
        flops += 2 * layer_multiply_adds(&settings->layers[i]);
    /* Each gradient multiplies the same pairs as the forward pass does. */
    return settings->direction == DIRECTION_TRAINING ? PASS_KINDS * flops : flops;
}

static double count_bytes(const struct settings *settings)
{
    double elements = dims_product(&settings->layers[0].input);

    for (size_t i = 0; i < settings->layer_count; i++) {
        for (enum role role = ROLE_WEIGHTS; role < ROLE_COUNT; role++) {
            struct dims shape = layer_shape(&settings->layers[i], role);

            elements += shape.count ? dims_product(&shape) : 0;
        }
    }
    /* Training holds a gradient beside every tensor. */
    if (settings->direction == DIRECTION_TRAINING)
        elements *= 2;
    return elements * (double)dtype_bytes(settings->dtype);
}

const struct workload layers_workload = {
    .name = "layers",
    .is_complete = is_complete,
    .check = check,
    .flops = count_flops,
    .bytes = count_bytes,
    .times_setup = true,
};
