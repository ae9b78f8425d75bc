/* Settings as an experiment file writes them. */
#ifndef CX_MODEL_SETTINGS_TEXT_H
#define CX_MODEL_SETTINGS_TEXT_H

#include "model/settings.h"

/* `record` is the settings, their process or one of their layers. NULL where the field has no
 * bearing. */
const char *written_field(const struct field *field, const void *record,
                          const struct settings *settings);
/* Adds every key that has a bearing, but for the layers'. Algorithms are given as they were chosen.
 */
void written_settings(const struct settings *settings, struct facts *keys);
/* The layers' lines, with their [then] headings. */
const char *written_layers(const struct settings *settings);

#endif
