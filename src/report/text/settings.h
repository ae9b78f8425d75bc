/* The settings in force in a run, as KEY=VALUE words. */
#ifndef CX_REPORT_TEXT_SETTINGS_H
#define CX_REPORT_TEXT_SETTINGS_H

#include "run/run.h"

/* One labelled line for the platform, for each layer and for each group of keys. Labels may repeat.
 * A key that differs between points lists its values. */
void settings_describe(const struct run *run, struct facts *lines);
/* The title, and those lines. */
void settings_print(FILE *out, const struct run *run);
/* On one line: only the keys that were given or that vary. */
const char *settings_given(const struct run *run);
/* The libraries and devices, and the implementation if every point ran the same. */
const char *settings_platform(const struct run *run);

#endif
