#include "model/layer.h"

#include <inttypes.h>
#include <math.h>

#include "util/text.h"

#define ADDRESS_OF(name) &name##_kind,
const struct layer_kind *const all_layer_kinds[] = {EACH_LAYER_KIND(ADDRESS_OF) NULL};

const char *const role_names[] = {"input", "weights", "bias", "output", NULL};

struct layer layer_default(void)
{
    return *(const struct layer *)key_defaults(HOME_LAYER);
}

void layer_spread_defaults(struct layer *layer)
{
    for (const struct field *field = key_fields(HOME_LAYER); field->name; field++) {
        if (field->type != FIELD_DIMS || !field_is_default(field, layer))
            continue;
        struct dims *sizes = &FIELD_AT(struct dims, field, layer);
        while (sizes->count && sizes->count < layer->input.count - 2)
            sizes->at[sizes->count++] = sizes->at[0];
    }
    if (!layer->padding_end.count)
        layer->padding_end = layer->padding;
}

const struct layer_kind *layer_kind_of(const struct layer *layer)
{
    const struct layer_kind *chosen = all_layer_kinds[0];

    for (const struct layer_kind *const *kind = all_layer_kinds + 1; *kind; kind++)
        if ((*kind)->chooses(layer))
            chosen = *kind;
    return chosen;
}

bool layer_kind_takes(const struct layer_kind *kind, const struct key *key)
{
    for (; kind; kind = kind->extends)
        for (const struct key *own = kind->keys; own->name; own++)
            if (own->home == HOME_LAYER && own->field.offset == key->field.offset)
                return key->home == HOME_LAYER;
    return false;
}

static int check_sizes(const char *name, const struct dims *sizes, int count, double least,
                       double most, struct error *err)
{
    if (sizes->count != count)
        return error_set(err, CX_EUNSUPPORTED, "%s %s has %d dimensions, but the input is %dD",
                         name, dims_text(sizes), sizes->count, count);
    for (int i = 0; i < count; i++)
        if ((double)sizes->at[i] < least || (double)sizes->at[i] > most)
            return error_set(err, CX_EUNSUPPORTED, "%s %s is outside %.0f..%.0f", name,
                             dims_text(sizes), least, most);
    return CX_OK;
}

static int refuse_foreign_key(const struct layer_kind *own, const struct key *key,
                              struct error *err)
{
    const char *taker = "layer of another kind";

    for (const struct layer_kind *const *each = all_layer_kinds; *each; each++)
        taker = layer_kind_takes(*each, key) ? (*each)->name : taker;
    return error_set(err, CX_EUNSUPPORTED, "%s is only for a %s, and this layer is a %s", key->name,
                     taker, own->name);
}

static int check_key(const struct layer *layer, const struct layer_kind *kind,
                     const struct key *key, struct error *err)
{
    const struct field *field = &key->field;

    if (key->type == KEY_SHAPE)
        return check_sizes(key->name, &layer->input, layer->input.count, key->least, key->most,
                           err);
    if (!layer_kind_takes(kind, key))
        return field_is_default(field, layer) ? CX_OK : refuse_foreign_key(kind, key, err);
    if (field->type == FIELD_DIMS)
        return check_sizes(key->name, &FIELD_AT(const struct dims, field, layer),
                           layer->input.count - 2, key->least, key->most, err);
    if (field->type == FIELD_INT)
        return check_sizes(
            key->name, &(struct dims){.count = 1, .at = {FIELD_AT(const int64_t, field, layer)}}, 1,
            key->least, key->most, err);
    return CX_OK;
}

int layer_check(const struct layer *layer, const char **faulty_key, struct error *err)
{
    const struct layer_kind *kind = layer_kind_of(layer);
    int rank = layer->input.count - 2;
    const char *ignored;

    faulty_key = faulty_key ? faulty_key : &ignored;
    *faulty_key = "input";
    if (rank < 1 || rank > SPATIAL_MAX)
        return error_set(err, CX_EUNSUPPORTED, "the input needs 3, 4 or 5 dimensions");
    EACH_KEY (key) {
        *faulty_key = key->name;
        if (key->home == HOME_LAYER)
            TRY(check_key(layer, kind, key, err));
    }
    return kind->check(layer, faulty_key, err);
}

struct dims layer_shape(const struct layer *layer, enum role role)
{
    struct dims shapes[ROLE_COUNT] = {0};

    layer_kind_of(layer)->list_tensors(layer, shapes);
    return shapes[role];
}

double layer_multiply_adds(const struct layer *layer)
{
    const struct layer_kind *kind = layer_kind_of(layer);

    return kind->multiply_adds ? kind->multiply_adds(layer) : NAN;
}
