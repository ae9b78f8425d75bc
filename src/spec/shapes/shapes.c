#include <math.h>
#include <string.h>

#include "model/run.h"
#include "spec/shapes/list.h"
#include "util/decode.h"
#include "util/mem.h"

/* Far beyond any network, and still exact in a double. */
static const double MOST_REPEATS = 1e9;

static const char *describe(const struct layer *layer)
{
    const struct operation *operation = layer_operation(layer);

    return text_format("%s %s", dims_text(&layer->input),
                       operation->label ? operation->label(layer) : operation->name);
}

/* As NAME=VALUE words, which are the same exactly for equal layers. */
static const char *layer_as_text(const struct layer *layer)
{
    struct buffer text = {0};

    for (const struct field *field = key_fields(HOME_LAYER); field->name; field++)
        if (field_text(field, layer) && !field_is_implied(field, layer))
            buffer_printf(&text, "%s=%s ", field->name, field_text(field, layer));
    return buffer_finish(&text);
}

static const char *unique_name(struct shape_list *list, const char *name)
{
    size_t uses = 0, ignored;

    if (!lookup_find(&list->names, name, &uses)) {
        lookup_claim(&list->names, name, 1);
        return name;
    }
    /* The position is unique among layers, so at most a name that imitates this is in the way. */
    do
        name = text_format("%s (%zu)", name, list->binding->count + 1);
    while (lookup_find(&list->names, name, &ignored));
    lookup_claim(&list->names, name, 1);
    return name;
}

int shape_list_add(struct shape_list *list, const struct layer *layer, const char *name,
                   double count, struct where where)
{
    struct binding *binding = list->binding;
    const char *star = strrchr(name, '*'), *identity = layer_as_text(layer);

    if (layer_check(layer, NULL, list->err) != CX_OK) {
        list->err->where = where;
        return CX_EINPUT;
    }
    if (star && star[1] && !star[1 + strspn(star + 1, "0123456789")]) {
        count *= strtod(star + 1, NULL);
        name = text_slice(name, (size_t)(star - name));
    }
    if (!(count >= 1 && count <= MOST_REPEATS) || count != floor(count))
        return error_at(list->err, CX_EINPUT, where,
                        "a layer occurs from 1 to 1,000,000,000 times");
    size_t index = lookup_claim(&list->layers, identity, binding->count);
    if (index < binding->count) {
        binding->values[index].number += count;
        return CX_OK;
    }
    if (binding->count == POINTS_MAX)
        return error_at(list->err, CX_EINPUT, where,
                        "the file has more layers than the limit of 100,000 points");
    APPEND(binding->values, binding->count,
           (struct value){.kind = VALUE_WORD,
                          .label = unique_name(list, *name ? text_intern(name) : describe(layer)),
                          .text = identity,
                          .number = count});
    return CX_OK;
}

struct layer shapes_layer(const struct value *value)
{
    struct layer layer = layer_default();
    struct facts values = {0};

    facts_split(&values, value->text);
    for (size_t i = 0; i < values.count; i++)
        field_assign(field_find(key_fields(HOME_LAYER), values.items[i].name), &layer,
                     values.items[i].value);
    facts_free(&values);
    layer_spread_defaults(&layer);
    return layer;
}

static int read_any(struct shape_list *list, const char *text, const char *path)
{
    bool is_table = false;

    if (strstr(text, "onednn_verbose,") || strstr(text, "dnnl_verbose,"))
        return read_verbose_log(list, text, path);
    TRY(read_shape_table(list, text, path, &is_table));
    return is_table ? CX_OK : read_benchdnn_list(list, text, path);
}

int shapes_load(struct binding *binding, const char *path, struct error *err)
{
    struct shape_list list = {.binding = binding, .err = err};
    struct buffer text;

    path = text_intern(path);
    if (decode_file(path, SHAPES_BYTES_MAX, &text, err) != CX_OK)
        return err->where.line ? CX_EINPUT
                               : error_at(err, CX_EINPUT, binding->where, "%s: %s", path,
                                          text_intern(err->message));
    int rc = read_any(&list, text.data, path);
    free(text.data);
    lookup_free(&list.layers);
    lookup_free(&list.names);
    binding->is_axis = true;
    if (rc != CX_OK || binding->count)
        return rc;
    error_describe(err, binding->where, "%s holds no convolution", path);
    return error_hinted(
        err, CX_EINPUT,
        "it should be a benchdnn list, a CSV of layer keys, or a log made with ONEDNN_VERBOSE=1");
}
