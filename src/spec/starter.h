/* The commented file that `convexp new` prints. */
#ifndef CX_SPEC_STARTER_H
#define CX_SPEC_STARTER_H

#include "util/error.h"

/* `call` is a line such as nn.Conv2d(3, 64, kernel_size=7), and `shape` its input's. Either may be
 * NULL. */
int starter_text(const char *call, const char *shape, const char **text, struct error *err);

#endif
