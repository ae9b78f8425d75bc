#include "spec/variant.h"

#include "spec/formula.h"
#include "util/mem.h"

struct dial *variant_dial(const struct variant *variant, const struct key *key, size_t layer)
{
    return &variant->dials[layer * keys_count() + (size_t)(key - keys_all())];
}

void variant_open(struct variant *variant, const struct document *document,
                  const struct section *owner, const struct section *device_section)
{
    const struct section *sections[] = {&document->top, device_section,
                                        owner == &document->top ? NULL : owner,
                                        &document->overrides};

    *variant = (struct variant){.owner = owner, .layers = owner->layers};
    variant->dials = NEW(struct dial, variant->layers * keys_count());
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        /* A file of layers replaces the layer that an earlier section gave. */
        bool replaces = sections[i] && section_find(sections[i], key_find("shapes"), 0);

        for (const struct key *key = keys_all(); replaces && key->name; key++)
            if (key_describes_input(key) ||
                (key->home == HOME_LAYER && !(key->flags & KEY_BESIDE_SHAPES)))
                variant_dial(variant, key, 0)->binding = NULL;
        for (size_t j = 0; sections[i] && j < sections[i]->count; j++) {
            const struct binding *binding = &sections[i]->bindings[j];

            if (binding->layer < variant->layers)
                variant_dial(variant, binding->key, binding->layer)->binding = binding;
        }
    }
    for (size_t i = 0; i < document->appearance.count; i++) {
        size_t layer = 0;
        const struct key *key = key_find(formula_split_name(document->appearance.items[i], &layer));
        struct dial *dial = layer < variant->layers ? variant_dial(variant, key, layer) : NULL;

        if (dial && dial->binding && dial->binding->is_axis)
            APPEND(variant->axes, variant->axis_count, dial);
    }
}

void variant_close(struct variant *variant)
{
    free(variant->dials);
    free(variant->axes);
}

static const struct value *default_value(const struct key *key)
{
    static struct value *defaults;
    const struct key *keys = keys_all();
    struct error never;

    if (!defaults) {
        defaults = NEW(struct value, keys_count());
        for (size_t i = 0; i < keys_count(); i++)
            if (keys[i].initial)
                value_parse(&keys[i], keys[i].initial, (struct where){0}, &(struct scope){0},
                            &defaults[i], &never);
    }
    return key->initial ? &defaults[key - keys] : NULL;
}

const struct value *variant_value(const struct variant *variant, const struct key *key,
                                  size_t layer)
{
    if (layer >= variant->layers)
        return NULL;
    const struct dial *dial = variant_dial(variant, key, layer);
    return dial->binding ? &dial->binding->values[dial->position] : default_value(key);
}

double variant_size(const struct variant *variant)
{
    double size = 1;

    for (size_t i = 0; i < variant->axis_count; i++)
        size *= (double)variant->axes[i]->binding->count;
    return size;
}

bool variant_advance(struct variant *variant)
{
    for (size_t i = variant->axis_count; i-- > 0;) {
        struct dial *dial = variant->axes[i];

        if (++dial->position < dial->binding->count)
            return true;
        dial->position = 0;
    }
    return false;
}
