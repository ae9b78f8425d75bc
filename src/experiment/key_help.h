/* What help and error messages say about the keys. */
#ifndef CX_EXPERIMENT_KEY_HELP_H
#define CX_EXPERIMENT_KEY_HELP_H

#include "model/keys.h"
#include "util/error.h"

/* Returns CX_EINPUT, with a hint that suggests the nearest key. */
int key_unknown(const char *name, struct where where, struct error *err);
/* The allowed values in a few words. */
const char *key_allowed(const struct key *key);
/* The keys that have the flag, as in "batch, bias". */
const char *key_names_with(enum key_flag flag);

#endif
