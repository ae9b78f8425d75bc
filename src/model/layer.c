#include "model/layer.h"

#include <inttypes.h>
#include <math.h>

#include "util/text.h"

#define ADDRESS_OF(name) &name##_operation,
const struct operation *const all_operations[] = {EACH_OPERATION(ADDRESS_OF) NULL};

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

const struct operation *layer_operation(const struct layer *layer)
{
    const struct operation *chosen = all_operations[0];

    for (const struct operation *const *operation = all_operations + 1; *operation; operation++)
        if ((*operation)->chooses(layer))
            chosen = *operation;
    return chosen;
}

bool operation_takes(const struct operation *operation, const struct key *key)
{
    for (; operation; operation = operation->extends)
        for (const struct key *own = operation->keys; own->name; own++)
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

static int refuse_foreign_key(const struct operation *own, const struct key *key, struct error *err)
{
    const char *taker = "layer of another kind";

    for (const struct operation *const *each = all_operations; *each; each++)
        taker = operation_takes(*each, key) ? (*each)->name : taker;
    return error_set(err, CX_EUNSUPPORTED, "%s is only for a %s, and this layer is a %s", key->name,
                     taker, own->name);
}

static int check_key(const struct layer *layer, const struct operation *operation,
                     const struct key *key, struct error *err)
{
    const struct field *field = &key->field;

    if (key->type == KEY_SHAPE)
        return check_sizes(key->name, &layer->input, layer->input.count, key->least, key->most,
                           err);
    if (!operation_takes(operation, key))
        return field_is_default(field, layer) ? CX_OK : refuse_foreign_key(operation, key, err);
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
    const struct operation *operation = layer_operation(layer);
    int rank = layer->input.count - 2;
    const char *ignored;

    faulty_key = faulty_key ? faulty_key : &ignored;
    *faulty_key = "input";
    if (rank < 1 || rank > SPATIAL_MAX)
        return error_set(err, CX_EUNSUPPORTED, "the input needs 3, 4 or 5 dimensions");
    EACH_KEY (key) {
        *faulty_key = key->name;
        if (key->home == HOME_LAYER)
            TRY(check_key(layer, operation, key, err));
    }
    return operation->check(layer, faulty_key, err);
}

struct dims layer_shape(const struct layer *layer, enum role role)
{
    struct dims shapes[ROLE_COUNT] = {0};

    layer_operation(layer)->list_tensors(layer, shapes);
    return shapes[role];
}

double layer_multiply_adds(const struct layer *layer)
{
    const struct operation *operation = layer_operation(layer);

    return operation->multiply_adds ? operation->multiply_adds(layer) : NAN;
}
