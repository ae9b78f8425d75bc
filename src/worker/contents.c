#include "worker/contents.h"

#include <stdlib.h>

#include "util/npy.h"
#include "util/random.h"

static int load_file(const char *source, const struct slot *slot, float **values, struct error *err)
{
    struct dims shape;

    if (source_named(source) != SOURCE_FILE)
        return CX_OK;
    TRY(npy_read(source, &shape, values, err));
    if (!dims_equal(&shape, &slot->shape))
        return error_set(err, CX_EUNSUPPORTED, "%s is %s, but the layer needs %s", source,
                         dims_text(&shape), dims_text(&slot->shape));
    return CX_OK;
}

int contents_open(struct contents *contents, const struct problem *problem, uint64_t seed,
                  struct error *err)
{
    const struct settings *settings = problem->settings;
    enum role data_role = settings->direction == DIRECTION_BACKWARD_DATA ? ROLE_OUTPUT : ROLE_INPUT;

    *contents = (struct contents){problem, seed};
    TRY(load_file(settings->data, &problem->slots[data_role], &contents->data_file, err));
    return load_file(settings->weights, &problem->slots[ROLE_WEIGHTS], &contents->weights_file,
                     err);
}

void contents_close(struct contents *contents)
{
    free(contents->data_file);
    free(contents->weights_file);
    *contents = (struct contents){0};
}

/* `data` fills the input or, in backward_data, the output's gradient. A file cannot fit a second
 * tensor, so a bias or a gradient beside one is generated. */
struct fill contents_fill(const struct contents *contents, size_t index, uint64_t generation)
{
    const struct settings *settings = contents->problem->settings;
    const struct slot *slot = &contents->problem->slots[index];
    const struct dims weights = layer_weights(&settings->layers[slot->layer]);
    enum source source = source_named(slot->parameter ? settings->weights : settings->data);
    struct fill fill = {.recipe = {.pattern = PATTERN_NORMAL, .scale = 1}};

    fill.recipe.seed = random_derive(random_derive(contents->seed, generation), index);
    if (source == SOURCE_FILE && slot->parameter && slot->shape.count > 1)
        fill.values = contents->weights_file;
    else if (source == SOURCE_FILE && slot->parameter)
        source = SOURCE_XAVIER;
    else if (source == SOURCE_FILE &&
             (index == 0 || settings->direction == DIRECTION_BACKWARD_DATA))
        fill.values = contents->data_file;

    if (source == SOURCE_XAVIER) {
        double taps = dims_product(&settings->layers[slot->layer].kernel);
        fill.recipe.scale = (float)sqrt(2 / (taps * (double)(weights.at[0] + weights.at[1])));
    } else if (source == SOURCE_ZEROS || source == SOURCE_ONES) {
        fill.recipe.pattern = PATTERN_CONSTANT;
        fill.recipe.scale = source == SOURCE_ONES ? 1 : 0;
    } else if (source == SOURCE_UNIFORM) {
        fill.recipe.pattern = PATTERN_UNIFORM;
    } else if (source == SOURCE_SUBNORMAL) {
        fill.recipe.pattern = PATTERN_TINY;
        fill.recipe.tiny_f16 = settings->dtype == DTYPE_F16;
    } else if (source == SOURCE_IMAGENET) {
        fill.recipe.pattern = PATTERN_IMAGENET;
        fill.recipe.channels = (uint32_t)slot->shape.at[slot->shape.count > 1];
        fill.recipe.channel_elements = 1;
        for (int i = 2; i < slot->shape.count; i++)
            fill.recipe.channel_elements *= (uint64_t)slot->shape.at[i];
    }
    return fill;
}
