/* Settings as an experiment file writes them. */
#ifndef CX_MODEL_SETTINGS_TEXT_H
#define CX_MODEL_SETTINGS_TEXT_H

#include "model/settings.h"

/* `record` is the struct that holds the key. */
const char *key_text(const struct key *key, const void *record);
/* Whether the key is worth listing: it affects these settings, and is not a KEY_RARE that has its
 * default. */
bool key_is_relevant(const struct key *key, const void *record);
/* Adds every relevant key but the layers'. The algorithm is given as it was chosen. */
void settings_as_keys(const struct settings *settings, struct facts *keys);
/* The layers' lines, with their [then] headings. */
const char *settings_layer_lines(const struct settings *settings);
/* Applies KEY=VALUE words. Each value is written as field_text gives it, without a unit. */
void settings_apply(struct settings *settings, const char *words);

#endif
