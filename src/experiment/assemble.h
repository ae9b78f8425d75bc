/* Turns a variant's current values into settings. */
#ifndef CX_EXPERIMENT_ASSEMBLE_H
#define CX_EXPERIMENT_ASSEMBLE_H

#include "experiment/variant.h"
#include "run/run.h"

/* CX_EINPUT for a mistake in the file; CX_EUNSUPPORTED, at the likeliest line, where only this
 * combination of values is impossible. The caller frees the settings in every case. */
int assemble_settings(const struct variant *variant, struct settings *settings, struct error *err);
void assemble_method(const struct variant *variant, struct method *method);

#endif
