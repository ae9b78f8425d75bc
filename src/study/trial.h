/* Further runs in the service of a finished one, and the means to read them. */
#ifndef CX_STUDY_TRIAL_H
#define CX_STUDY_TRIAL_H

#include "analyze/contrast.h"
#include "analyze/observations.h"
#include "study/study.h"

#define TRIAL_FILE "control.exp"

/* Saves the text as an experiment file in a new folder below the parent's, whose name is made from
 * `name`, and runs it there. `run` starts zeroed, and the caller frees it whatever this returns. */
int trial_conduct(const struct study *parent, const char *name, const char *text, struct run *run,
                  const char **folder, struct error *err);
/* Whether the worker offers that algorithm for the settings' one layer. */
bool trial_offers(const struct study *parent, const struct settings *settings,
                  const char *algorithm);
/* Adds the parent run's inquiry to its store, in place of any earlier one. */
int trial_keep_inquiry(const struct study *parent, struct error *err);

#endif
