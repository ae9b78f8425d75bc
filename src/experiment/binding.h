/* One `key = ...` line: a single value, or the list and ranges of an axis. */
#ifndef CX_EXPERIMENT_BINDING_H
#define CX_EXPERIMENT_BINDING_H

#include "experiment/value.h"

struct binding {
    const struct key *key;
    size_t layer; /* from 0 */
    struct where where;
    struct value *values;
    size_t count;
    bool is_axis;
    struct names warnings; /* about the file that gave the values */
};

/* Parses `text` into the binding's values. The caller has set its `key` and `where`, and frees it
 * even on failure. */
int binding_parse(struct binding *binding, const char *text, const struct scope *scope,
                  struct error *err);
void binding_free(struct binding *binding);
/* "kernel", or "2.kernel" in a later layer. */
const char *binding_name(const struct key *key, size_t layer);

#endif
