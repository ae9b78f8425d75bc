/* The settings in force in a run, as KEY=VALUE words. */
#ifndef CX_REPORT_TEXT_SETTINGS_H
#define CX_REPORT_TEXT_SETTINGS_H

#include "model/run.h"

/* One line for the platform, for each layer and for each group of keys, under its label. A label
 * may repeat. A key that differs between points lists its values. */
void settings_describe(const struct run *run, struct facts *lines);

#endif
