/* A layer's `algorithm` is either one name for all its passes, or three, as FORWARD/DATA/WEIGHTS.
 * Training needs three, because a library's algorithms differ from pass to pass. */
#ifndef CX_MODEL_ALGORITHM_H
#define CX_MODEL_ALGORITHM_H

#include "model/settings.h"

/* NULL, given or returned, leaves the choice to the library's heuristic. */
const char *algorithm_of_pass(const char *algorithm, enum direction pass);
/* Joins the algorithms of the passes that the settings run. If all agree, that is one name. */
const char *algorithm_of_layer(const struct settings *settings,
                               const char *const of_pass[PASS_KINDS]);
/* The algorithm for training, with that of one pass replaced by `name`. */
const char *algorithm_with_pass(const char *algorithm, enum direction pass, const char *name);
/* Whether it has three names. */
bool algorithm_goes_by_pass(const char *algorithm);
/* Whether a worker that lists `offered` for the settings could run them with that algorithm. */
bool algorithm_is_offered(const char *algorithm, const struct settings *settings,
                          const struct names *offered);

#endif
