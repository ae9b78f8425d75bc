/* --set for timings that another tool took. */
#ifndef CX_SPEC_IMPORTED_H
#define CX_SPEC_IMPORTED_H

#include "model/run.h"

/* Gives an imported run its method and its pairs. Only keys that bear on the analysis may be set.
 */
int imported_apply_settings(struct run *run, const struct names *overrides, struct error *err);

#endif
