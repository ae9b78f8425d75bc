/* What help and error messages say about the keys. */
#ifndef CX_EXPERIMENT_KEY_HELP_H
#define CX_EXPERIMENT_KEY_HELP_H

#include "model/keys.h"
#include "util/error.h"

/* Bad input that suggests the nearest key. */
int key_unknown(const char *name, struct where where, struct error *err);
/* The allowed values in a few words. */
const char *key_allowed(const struct key *key);
/* "batch, bias" */
const char *key_names_with(enum key_flag flag);

#endif
