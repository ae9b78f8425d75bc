#include "worker/contents.h"

#include <stdlib.h>

#include "util/npy.h"
#include "util/random.h"

static int load_file(const char *source, struct dims needed, float **values, struct error *err)
{
    struct dims shape;

    if (data_kind_of(source) != DATA_FILE)
        return CX_OK;
    TRY(npy_read(source, &shape, values, err));
    if (!dims_equal(&shape, &needed))
        return error_set(err, CX_EUNSUPPORTED, "%s is %s, but the layer needs %s", source,
                         dims_text(&shape), dims_text(&needed));
    return CX_OK;
}

int contents_open(struct contents *contents, const struct problem *problem, uint64_t seed,
                  struct error *err)
{
    const struct settings *settings = problem->settings;

    *contents = (struct contents){.problem = problem, .seed = seed};
    if (!settings->layer_count)
        return CX_OK;
    TRY(load_file(settings->data, layer_shape(settings->layers, settings_data_role(settings)),
                  &contents->data_file, err));
    return load_file(settings->weights, layer_shape(settings->layers, ROLE_WEIGHTS),
                     &contents->weights_file, err);
}

void contents_close(struct contents *contents)
{
    free(contents->data_file);
    free(contents->weights_file);
    *contents = (struct contents){0};
}

/* The standard deviation that gives a variance of 2 / (fan in + fan out). */
static float xavier_scale(const struct layer *layer)
{
    struct dims weights = layer_shape(layer, ROLE_WEIGHTS);

    if (weights.count < 2)
        return 1;
    double taps = dims_product(&weights) / (double)weights.at[0] / (double)weights.at[1];
    return (float)sqrt(2 / (taps * (double)(weights.at[0] + weights.at[1])));
}

/* A tensor's seed depends on its layer and role, not on its index, so it gets the same values in
 * every direction, with or without a bias. A .npy file has the shape of only one tensor, so a bias
 * or a gradient is generated instead. */
struct fill contents_fill(const struct contents *contents, size_t index, uint64_t generation)
{
    const struct settings *settings = contents->problem->settings;
    const struct tensor *tensor = &contents->problem->tensors[index];
    enum data_kind source =
        data_kind_of(tensor_is_parameter(tensor) ? settings->weights : settings->data);
    struct fill fill = {.recipe = {.pattern = PATTERN_NORMAL, .scale = 1}};

    fill.recipe.seed = random_derive(random_derive(contents->seed, generation),
                                     (ROLE_COUNT - 1) * tensor->layer + tensor->role);
    if (source == DATA_FILE && tensor->role == ROLE_WEIGHTS)
        fill.values = contents->weights_file;
    else if (source == DATA_FILE && tensor->role == ROLE_BIAS)
        source = DATA_XAVIER;
    else if (source == DATA_FILE && tensor->role == settings_data_role(settings))
        fill.values = contents->data_file;

    if (source == DATA_XAVIER) {
        fill.recipe.scale = xavier_scale(&settings->layers[tensor->layer]);
    } else if (source == DATA_ZEROS || source == DATA_ONES) {
        fill.recipe.pattern = PATTERN_CONSTANT;
        fill.recipe.scale = source == DATA_ONES ? 1 : 0;
    } else if (source == DATA_UNIFORM) {
        fill.recipe.pattern = PATTERN_UNIFORM;
    } else if (source == DATA_SUBNORMAL) {
        fill.recipe.pattern = PATTERN_TINY;
        fill.recipe.tiny_f16 = settings->dtype == DTYPE_F16;
    } else if (source == DATA_IMAGENET) {
        fill.recipe.pattern = PATTERN_IMAGENET;
        fill.recipe.channels = (uint32_t)tensor->shape.at[tensor->shape.count > 1];
        fill.recipe.channel_elements = 1;
        for (int i = 2; i < tensor->shape.count; i++)
            fill.recipe.channel_elements *= (uint64_t)tensor->shape.at[i];
    }
    return fill;
}
