/* A variant is the bindings that apply to one case on one kind of device. It steps through every
 * combination of their values like an odometer, with a dial for each key. */
#ifndef CX_EXPERIMENT_VARIANT_H
#define CX_EXPERIMENT_VARIANT_H

#include "experiment/document.h"

struct dial {
    const struct binding *binding; /* NULL where the key keeps its default */
    size_t position;
};

struct variant {
    const struct section *owner; /* the case, or the top of the file */
    size_t layers;
    struct dial *dials;     /* for each layer, one for each key */
    struct dial *arguments; /* one for each arg.NAME that is set */
    size_t argument_count;
    struct dial **axes; /* in the order of the file */
    size_t axis_count;
};

/* Later sections override earlier: the top, `device_section` (may be NULL), the case, then
 * --set. */
struct variant variant_of(const struct document *document, const struct section *owner,
                          const struct section *device_section);
void variant_free(struct variant *variant);

struct dial *variant_dial(const struct variant *variant, const struct key *key, size_t layer);
/* The key's current value. If it is not set, this is the default that the current shape or the
 * user's code gives it, or else the key's own default, or else NULL. */
const struct value *variant_value(const struct variant *variant, const struct key *key,
                                  size_t layer);
double variant_size(const struct variant *variant);
/* Steps to the next combination, the last axis fastest. Returns false after the last one. */
bool variant_advance(struct variant *variant);

#endif
