/* Turns a variant's current values into settings. */
#ifndef CX_EXPERIMENT_ASSEMBLE_H
#define CX_EXPERIMENT_ASSEMBLE_H

#include "experiment/variant.h"
#include "run/run.h"

/* Returns CX_EINPUT for a mistake in the file. If only this combination of values is impossible, it
 * returns CX_EUNSUPPORTED with the line most likely at fault. The caller always frees the
 * settings. */
int assemble_settings(const struct variant *variant, struct settings *settings, struct error *err);
void assemble_method(const struct variant *variant, struct method *method);

#endif
