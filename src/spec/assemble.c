#include "spec/assemble.h"

#include <string.h>

#include "spec/formula.h"
#include "spec/shapes/shapes.h"
#include "util/mem.h"
#include "util/npy.h"
#include "util/text.h"

enum { EVERY_DIMENSION = -1 };
static const char *const input_parts[] = {"batch", "channels", "depth", "height", "width", NULL};

struct assembly {
    const struct variant *variant;
    struct settings *settings;
    int rank;
    size_t finished_layers;
    int depth;
};

/* What a formula's $names are relative to. */
struct place {
    struct assembly *assembly;
    size_t layer;
    int dimension;
    struct where where;
};

static int resolve(struct place place, const struct key *key, int64_t *number, struct error *err);

static struct where where_set(const struct variant *variant, const char *name, size_t layer)
{
    const struct binding *binding = variant_dial(variant, key_find(name), layer)->binding;

    return binding ? binding->where : variant->owner->where;
}

static int look_up(void *context, const char *name, int64_t *number, struct error *err)
{
    struct place place = *(struct place *)context;
    const struct key *key = key_find(formula_split_name(name, &place.layer));

    if (place.layer >= place.assembly->variant->layers)
        return error_at(err, CX_EINPUT, place.where, "$%s names a layer that the chain lacks",
                        name);
    if (key->group == GROUP_LAYER && variant_value(place.assembly->variant, key_find("shapes"), 0))
        return error_at(err, CX_EINPUT, place.where,
                        "$%s cannot follow a layer that comes from shapes", name);
    if (++place.assembly->depth > NESTING_MAX) {
        error_describe(err, place.where,
                       "$%s depends on itself, or on more than the limit of %d keys", name,
                       NESTING_MAX);
        return error_hinted(err, CX_EINPUT, "give one of them a plain number");
    }
    place.layer = key->group == GROUP_LAYER ? place.layer : 0;
    int rc = resolve(place, key, number, err);
    place.assembly->depth--;
    return rc;
}

/* Entry `index` of the `count` that the value must have, unless it has one for all. */
static int evaluate(struct place place, const struct key *key, int index, int count,
                    int64_t *number, struct error *err)
{
    const struct value *value = variant_value(place.assembly->variant, key, place.layer);
    struct names formulas = {0};
    struct dims sizes = {0};

    if (!value || value->kind == VALUE_WORD || value->kind == VALUE_DURATION)
        return error_at(err, CX_EUNSUPPORTED, place.where,
                        "%s is %s, so arithmetic cannot follow it", key->name,
                        value ? value->label : "not set");
    place.where = where_set(place.assembly->variant, key->name, place.layer);
    if (value->kind == VALUE_FORMULA)
        names_split(&formulas, value->text, ';');
    else
        dims_parse(value->text, &sizes);
    int given = sizes.count + (int)formulas.count;
    index = given == 1 ? 0 : index;
    const char *formula = index < (int)formulas.count ? formulas.items[index] : NULL;
    names_free(&formulas);

    if (given != 1 && given != count)
        return error_at(err, CX_EUNSUPPORTED, place.where,
                        "%s %s has %d dimensions, but the input is %dD", key->name, value->label,
                        given, count);
    *number = sizes.at[index];
    if (formula)
        TRY(formula_evaluate(formula, place.where, look_up, &place, number, err));
    return value_check_range(key, (double)*number, place.where, err) == CX_OK ? CX_OK
                                                                              : CX_EUNSUPPORTED;
}

/* Where `batch`, `channels` or a size stands in an input of this rank; -1 if it has none. */
static int input_index(const char *name, int rank)
{
    int part = text_find(input_parts, name);

    return part < 2 ? part : part - (SPATIAL_MAX - rank) >= 2 ? part - (SPATIAL_MAX - rank) : -1;
}

static int resolve_input_part(struct place place, const struct key *key, int64_t *number,
                              struct error *err)
{
    const struct assembly *assembly = place.assembly;
    int index = input_index(key->name, assembly->rank);

    place.dimension = EVERY_DIMENSION;
    if (index < 0)
        return error_at(err, CX_EUNSUPPORTED, place.where, "a %dD input has no %s", assembly->rank,
                        key->name);
    if (place.layer > assembly->finished_layers)
        return error_at(err, CX_EINPUT, place.where,
                        "a layer cannot follow the input of a later one");
    if (place.layer > 0) {
        *number = layer_output(&assembly->settings->layers[place.layer - 1]).at[index];
        return CX_OK;
    }
    if (variant_value(assembly->variant, key, 0))
        return evaluate(place, key, 0, 1, number, err);
    if (variant_value(assembly->variant, key_find("input"), 0))
        return evaluate(place, key_find("input"), index, assembly->rank + 2, number, err);
    *number = 1; /* only batch may be missing: see find_rank */
    return CX_OK;
}

static int resolve(struct place place, const struct key *key, int64_t *number, struct error *err)
{
    if (key_describes_input(key))
        return resolve_input_part(place, key, number, err);
    if (key->type != KEY_SIZES) {
        place.dimension = EVERY_DIMENSION;
        return evaluate(place, key, 0, 1, number, err);
    }
    if (place.dimension != EVERY_DIMENSION)
        return evaluate(place, key, place.dimension, place.assembly->rank, number, err);
    for (place.dimension = 0; place.dimension < place.assembly->rank; place.dimension++) {
        int64_t size;

        TRY(resolve(place, key, &size, err));
        if (place.dimension && size != *number)
            return error_at(err, CX_EUNSUPPORTED, place.where,
                            "$%s differs between dimensions, so it is not one number", key->name);
        *number = size;
    }
    return CX_OK;
}

static int require(const struct variant *variant, const char *name, size_t layer, struct error *err)
{
    const struct key *key = key_find(name);

    if (variant_value(variant, key, layer))
        return CX_OK;
    error_describe(err, variant->owner->where, "%s is not set%s", binding_name(key, layer),
                   variant->owner->name ? text_format(" for case '%.80s'", variant->owner->name)
                                        : "");
    return error_hinted(err, CX_EINPUT, "add a line%s such as: %s = %s",
                        layer ? " under its [then]" : "", name,
                        text_equal(name, "input") ? key->example : "3");
}

static int find_rank(const struct variant *variant, int *rank, struct error *err)
{
    const struct value *input = variant_value(variant, key_find("input"), 0);

    *rank = -1;
    for (const char *at = input ? input->label : ""; *at; at++)
        *rank += *at == 'x';
    for (int i = SPATIAL_MAX; i > 0; i--) {
        const char *name = input_parts[DIMS_MAX - i];
        bool given = variant_value(variant, key_find(name), 0);

        if (input && given && i > *rank)
            return error_at(err, CX_EUNSUPPORTED, where_set(variant, name, 0),
                            "a %dD input has no %s", *rank, name);
        if (!input && given)
            *rank = MAX(*rank, i);
        if (!input && i <= *rank)
            TRY(require(variant, name, 0, err));
    }
    return input ? CX_OK : require(variant, *rank > 0 ? "channels" : "input", 0, err);
}

static int resolve_sizes(struct place place, const char *name, struct dims *sizes,
                         struct error *err)
{
    sizes->count = place.assembly->rank;
    for (place.dimension = 0; place.dimension < sizes->count; place.dimension++)
        TRY(resolve(place, key_find(name), &sizes->at[place.dimension], err));
    return CX_OK;
}

static int resolve_padding(struct place place, struct layer *layer, struct error *err)
{
    const struct variant *variant = place.assembly->variant;
    const struct value *padding = variant_value(variant, key_find("padding"), place.layer);

    layer->padding.count = place.assembly->rank;
    if (padding->kind != VALUE_WORD)
        TRY(resolve_sizes(place, "padding", &layer->padding, err));
    layer->padding_end = layer->padding;
    for (int i = 0; text_equal(padding->text, "same") && i < layer->padding.count; i++) {
        int64_t size = layer->input.at[2 + i], stride = layer->stride.at[i];
        int64_t reach =
            (size - 1) / stride * stride + (layer->kernel.at[i] - 1) * layer->dilation.at[i] + 1;

        layer->padding.at[i] = MAX(reach - size, 0) / 2;
        layer->padding_end.at[i] = MAX(reach - size, 0) - layer->padding.at[i];
    }
    if (variant_value(variant, key_find("padding_end"), place.layer))
        TRY(resolve_sizes(place, "padding_end", &layer->padding_end, err));
    return CX_OK;
}

static int assemble_layer(struct assembly *assembly, size_t index, struct error *err)
{
    const struct variant *variant = assembly->variant;
    struct place place = {assembly, index, EVERY_DIMENSION, variant->owner->where};
    struct layer *layer = &assembly->settings->layers[index];

    layer->input.count = assembly->rank + 2;
    for (const char *const *part = input_parts; *part; part++)
        if (input_index(*part, assembly->rank) >= 0)
            TRY(resolve(place, key_find(*part),
                        &layer->input.at[input_index(*part, assembly->rank)], err));
    TRY(resolve(place, key_find("filters"), &layer->filters, err));
    TRY(resolve(place, key_find("groups"), &layer->groups, err));
    TRY(resolve_sizes(place, "kernel", &layer->kernel, err));
    TRY(resolve_sizes(place, "stride", &layer->stride, err));
    TRY(resolve_sizes(place, "dilation", &layer->dilation, err));
    TRY(resolve_padding(place, layer, err));
    layer->bias = text_equal(variant_value(variant, key_find("bias"), index)->text, "yes");
    if (layer_check(layer, err) != CX_OK)
        return error_at(err, CX_EUNSUPPORTED,
                        where_set(variant,
                                  text_starts_with(err->message, "groups") ? "groups" : "kernel",
                                  index),
                        "%s%s", index ? text_format("layer %zu: ", index + 1) : "", err->message);
    assembly->finished_layers++;
    return CX_OK;
}

static int assign_key(struct assembly *assembly, const struct key *key, struct error *err)
{
    const struct value *value = variant_value(assembly->variant, key, 0);
    struct settings *settings = assembly->settings;
    bool of_process = key_belongs_to_process(key);
    const struct field *field =
        field_find(of_process ? process_fields : settings_fields, key->name);
    void *record = of_process ? (void *)&settings->process : settings;

    if (value->kind == VALUE_FORMULA)
        return resolve(
            (struct place){assembly, 0, EVERY_DIMENSION, assembly->variant->owner->where}, key,
            &FIELD_AT(int64_t, field, record), err);
    if (key->type == KEY_COUNT_OR_DURATION && value->kind == VALUE_DURATION)
        settings->warmup_time = value->number;
    else
        field_assign(field, record, value->text);
    return CX_OK;
}

static int check_file(const struct variant *variant, const char *name, struct dims needed,
                      struct error *err)
{
    const struct value *value = variant_value(variant, key_find(name), 0);
    struct dims shape;

    if (source_named(value->text) != SOURCE_FILE)
        return CX_OK;
    TRY(npy_read_shape(value->text, &shape, err));
    if (!dims_equal(&shape, &needed))
        return error_at(err, CX_EUNSUPPORTED, where_set(variant, name, 0),
                        "%s is %s, but the layer needs %s", value->label, dims_text(&shape),
                        dims_text(&needed));
    return CX_OK;
}

static int check_beside_shapes(const struct variant *variant, struct error *err)
{
    if (variant->layers > 1)
        return error_at(err, CX_EINPUT, where_set(variant, "shapes", 0),
                        "the layers of shapes cannot be chained with [then]");
    for (const struct key *key = keys; key < key_find("bias"); key++) {
        if (variant_dial(variant, key, 0)->binding && key != key_find("batch")) {
            error_describe(err, where_set(variant, key->name, 0),
                           "%s cannot stand beside shapes, which gives whole layers", key->name);
            return error_hinted(err, CX_EINPUT, "only batch and bias can be set for them all");
        }
    }
    return CX_OK;
}

static int take_shape(struct assembly *assembly, const struct value *shape, struct error *err)
{
    const struct variant *variant = assembly->variant;
    struct layer *layer = assembly->settings->layers;

    *layer = shapes_layer(shape);
    if (variant_dial(variant, key_find("bias"), 0)->binding)
        layer->bias = text_equal(variant_value(variant, key_find("bias"), 0)->text, "yes");
    if (!variant_value(variant, key_find("batch"), 0))
        return CX_OK;
    return evaluate((struct place){assembly, 0, EVERY_DIMENSION, variant->owner->where},
                    key_find("batch"), 0, 1, layer->input.at, err);
}

int assemble_settings(const struct variant *variant, struct settings *settings, struct error *err)
{
    struct assembly assembly = {.variant = variant, .settings = settings};

    *settings = (struct settings){.layers = NEW(struct layer, variant->layers),
                                  .layer_count = variant->layers};
    const struct value *shape = variant_value(variant, key_find("shapes"), 0);
    int rc = shape ? check_beside_shapes(variant, err) : find_rank(variant, &assembly.rank, err);
    for (size_t i = 0; !shape && rc != CX_EINPUT && i < variant->layers; i++) {
        TRY(require(variant, "filters", i, err));
        TRY(require(variant, "kernel", i, err));
    }
    /* Even an impossible point says which back end it was meant for. */
    for (const struct key *key = keys; key->group != GROUP_RUN; key++)
        if (key->group != GROUP_LAYER &&
            (rc == CX_OK || variant_value(variant, key, 0)->kind != VALUE_FORMULA))
            rc = MAX(rc, assign_key(&assembly, key, err));
    for (size_t i = 0; rc == CX_OK && i < variant->layers; i++)
        rc = shape ? take_shape(&assembly, shape, err) : assemble_layer(&assembly, i, err);
    TRY(rc);
    if (settings_check(settings, err) != CX_OK) {
        err->where = variant->owner->where;
        return CX_EUNSUPPORTED;
    }
    TRY(check_file(variant, "data",
                   layer_shape(settings->layers, settings->direction == DIRECTION_BACKWARD_DATA
                                                     ? ROLE_OUTPUT
                                                     : ROLE_INPUT),
                   err));
    return check_file(variant, "weights", layer_weights(settings->layers), err);
}

void assemble_method(const struct variant *variant, struct method *method)
{
    for (const struct field *field = method_fields; field->name; field++) {
        const struct value *value = variant_value(variant, key_find(field->name), 0);

        field_assign(field, method, value ? value->text : NULL);
    }
}
