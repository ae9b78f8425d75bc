/* The `baseline` key: which points are compared. */
#ifndef CX_EXPERIMENT_BASELINE_H
#define CX_EXPERIMENT_BASELINE_H

#include "run/run.h"

/* Replaces the run's pairs, and with `parts` adds a point for each layer of each chain. Leaves in
 * `method.baseline` what was used.
 *
 * `overridden` lists keys that the command line changed after the baseline was written. Where that
 * took its value away, the default is used and `*note` says so. */
int baseline_apply(struct run *run, struct where where, const char *const *overridden,
                   const char **note, struct error *err);

#endif
