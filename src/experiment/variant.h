/* The bindings in force for one case on one kind of device, and a cursor over their cross product.
 */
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

/* Later wins: the top of the file, `device_section` (may be NULL), the case, then --set. */
void variant_open(struct variant *variant, const struct document *document,
                  const struct section *owner, const struct section *device_section);
void variant_close(struct variant *variant);

struct dial *variant_dial(const struct variant *variant, const struct key *key, size_t layer);
/* The current value, else the default of the current shape or case, else the key's; NULL if there
 * is none of them. */
const struct value *variant_value(const struct variant *variant, const struct key *key,
                                  size_t layer);
double variant_size(const struct variant *variant);
/* Moves on, the last axis fastest; false once it is back at the start. */
bool variant_advance(struct variant *variant);

#endif
