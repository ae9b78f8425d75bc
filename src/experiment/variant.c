#include "experiment/variant.h"

#include "experiment/formula.h"
#include "util/lookup.h"
#include "util/mem.h"
#include "util/text.h"

struct dial *variant_dial(const struct variant *variant, const struct key *key, size_t layer)
{
    static struct dial unset;

    if (key->type != KEY_ARGUMENT)
        return &variant->dials[layer * keys_count() + (size_t)(key - keys_all())];
    for (size_t i = 0; i < variant->argument_count; i++)
        if (variant->arguments[i].binding->key == key)
            return &variant->arguments[i];
    return &unset;
}

/* Setting `shapes` or `call` discards the layer that an earlier section described. */
static void drop_replaced(struct variant *variant, const struct section *section)
{
    bool by_shapes = section_find(section, key_find("shapes"), 0),
         by_code = section_find(section, key_find("call"), 0);

    for (const struct key *key = keys_all(); (by_shapes || by_code) && key->name; key++) {
        bool stays = !by_code && key->flags & KEY_BESIDE_SHAPES && !key_describes_input(key);

        for (size_t layer = 0; layer < (by_code ? variant->layers : 1); layer++)
            if (key->group == GROUP_LAYER && !stays)
                variant_dial(variant, key, layer)->binding = NULL;
    }
}

static void take_bindings(struct variant *variant, const struct section *section)
{
    for (size_t i = 0; i < section->count; i++) {
        const struct binding *binding = &section->bindings[i];

        if (binding->layer >= variant->layers)
            continue;
        struct dial *dial = variant_dial(variant, binding->key, binding->layer);
        if (binding->key->type == KEY_ARGUMENT && !dial->binding)
            APPEND(variant->arguments, variant->argument_count, (struct dial){.binding = binding});
        else
            dial->binding = binding;
    }
}

struct variant variant_of(const struct document *document, const struct section *owner,
                          const struct section *device_section)
{
    const struct section *sections[] = {&document->top, device_section,
                                        owner == &document->top ? NULL : owner,
                                        &document->overrides};
    struct variant variant = {owner, owner->layers, NEW(struct dial, owner->layers * keys_count())};

    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (sections[i]) {
            drop_replaced(&variant, sections[i]);
            take_bindings(&variant, sections[i]);
        }
    }
    for (size_t i = 0; i < document->appearance.count; i++) {
        size_t layer = 0;
        const struct key *key = key_find(formula_split_name(document->appearance.items[i], &layer));
        struct dial *dial = layer < variant.layers ? variant_dial(&variant, key, layer) : NULL;

        if (dial && dial->binding && dial->binding->is_axis)
            APPEND(variant.axes, variant.axis_count, dial);
    }
    return variant;
}

void variant_free(struct variant *variant)
{
    free(variant->dials);
    free(variant->arguments);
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

/* Parses a default that is known to be valid. There are few, so they are cached and never freed. */
static const struct value *kept_value(const struct key *key, const char *text)
{
    static struct lookup places;
    static struct value **values;
    static size_t count;
    size_t place = lookup_claim(&places, text_format("%s=%s", key->name, text), count);
    struct error never;

    if (place >= count) {
        APPEND(values, count, NEW(struct value, 1));
        value_parse(key, text, (struct where){0}, &(struct scope){0}, values[place], &never);
    }
    return values[place];
}

/* The default that the current shape or the user's code gives a KEY_OF_SHAPE key, or NULL. */
static const char *own_default(const struct variant *variant, const struct key *key)
{
    const struct value *shape = variant_value(variant, key_find("shapes"), 0);
    const struct key *backend = key_find("backend");
    SCOPED(facts) defaults = {0};

    if (variant_value(variant, key_find("call"), 0))
        return key == backend ? "torch" : NULL;
    /* The model's device and algorithm would not suit another back end. */
    if (!shape || !shape->origin ||
        (variant_dial(variant, backend, 0)->binding &&
         (key == key_find("device") || key == key_find("algorithm"))))
        return NULL;
    facts_split(&defaults, shape->origin->defaults);
    return facts_get(&defaults, key->name);
}

const struct value *variant_value(const struct variant *variant, const struct key *key,
                                  size_t layer)
{
    if (layer >= variant->layers)
        return NULL;
    const struct dial *dial = variant_dial(variant, key, layer);
    if (dial->binding)
        return &dial->binding->values[dial->position];
    const char *own = key->flags & KEY_OF_SHAPE ? own_default(variant, key) : NULL;
    return own ? kept_value(key, own) : default_value(key);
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
