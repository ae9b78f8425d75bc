/* The changes that a user can make in a script of their own, and the PyTorch lines that make them.
 * Each function takes a remedy's KEY=VALUE words, as struct remedy stores them. */
#ifndef CX_TRIALS_REMEDIES_H
#define CX_TRIALS_REMEDIES_H

#include "model/inspection.h"
#include "model/settings.h"

/* Whether there are PyTorch lines for each of its words. */
bool remedy_is_known(const char *set);
/* The PyTorch lines that make the change for a point with these settings. NULL if the remedy is not
 * known, or if the point was not timed under PyTorch, where the gain could be quite different. */
const char *remedy_code(const char *set, const struct settings *settings,
                        const struct inspection *inspection);
/* Whether it gives up accuracy by its nature, as a narrower type does. */
bool remedy_is_lossy(const char *set);

#endif
