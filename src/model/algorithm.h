/* A layer's `algorithm` is one name for all its passes, or three, as FORWARD/DATA/WEIGHTS. A
 * library has other algorithms for each pass, so training needs the second form. */
#ifndef CX_MODEL_ALGORITHM_H
#define CX_MODEL_ALGORITHM_H

#include "model/settings.h"

/* NULL, given or returned, leaves the choice to the library's heuristic. */
const char *algorithm_of_pass(const char *algorithm, enum direction pass);
/* The reverse, for the passes that the settings run. It is one name where all agree. */
const char *algorithm_of_layer(const struct settings *settings,
                               const char *const of_pass[PASS_KINDS]);
/* The same algorithms for training, but with `name` for one pass. */
const char *algorithm_with_pass(const char *algorithm, enum direction pass, const char *name);
/* Whether it has the second form. */
bool algorithm_goes_by_pass(const char *algorithm);
/* Whether a worker that lists `offered` for the settings could run them with that algorithm. */
bool algorithm_is_offered(const char *algorithm, const struct settings *settings,
                          const struct names *offered);

#endif
