/* The commented file that `convexp new` prints. */
#ifndef CX_EXPERIMENT_STARTER_H
#define CX_EXPERIMENT_STARTER_H

#include "util/error.h"
#include "util/names.h"

/* `call` is a line such as nn.Conv2d(3, 64, kernel_size=7), or several layers that form a chain.
 * `shape` is the input's. Either may be NULL. What was left out or assumed is added to `notes`. */
int starter_text(const char *call, const char *shape, const char **text, struct names *notes,
                 struct error *err);

#endif
