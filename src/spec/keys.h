/* The one table of experiment keys. The parser, `--help` and convexp.exp(5) all come from it. */
#ifndef CX_SPEC_KEYS_H
#define CX_SPEC_KEYS_H

#include <stdint.h>

#include "model/field.h"
#include "util/error.h"

enum key_group { GROUP_LAYER, GROUP_LIBRARY, GROUP_DATA, GROUP_PROTOCOL, GROUP_RUN, GROUP_COUNT };

enum key_type {
    KEY_COUNT,
    KEY_SIZES, /* one for all dimensions, or one for each */
    KEY_SHAPE,
    KEY_SHAPES, /* a file of layers */
    KEY_CHOICE,
    KEY_SWITCH,
    KEY_DURATION,
    KEY_COUNT_OR_DURATION,
    KEY_BYTES,
    KEY_PERCENT,
    KEY_SOURCE,
    KEY_DEVICE,
    KEY_BACKEND,
    KEY_NAME,
    KEY_TEXT,
};

struct key {
    const char *name;
    enum key_group group;
    enum key_type type;
    const char *initial;      /* NULL: required, or derived from other keys */
    const char *const *words; /* allowed besides what the type allows */
    double least, most;
    const char *summary;
    const char *manual;
    const char *example;
};

extern const struct key keys[];
extern const size_t key_count;
extern const char *const key_group_names[];

const struct key *key_find(const char *name);
/* Bad input that suggests the nearest key. */
int key_unknown(const char *name, struct where where, struct error *err);
/* Its words, or else the names of the model's enum. May be NULL. */
const char *const *key_words(const struct key *key);
/* Whether a change of it needs another worker process. */
bool key_belongs_to_process(const struct key *key);
/* `input`, or one of the keys that refine it. */
bool key_describes_input(const struct key *key);
/* The allowed values in a few words, for help and for errors. */
const char *key_allowed(const struct key *key);

#endif
