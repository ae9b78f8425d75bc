/* The keys of the first release. Its stored runs, its remembered searches and the workers written
 * for it depend on these lists, so they never change: a later key or value is simply not in them.
 */
#ifndef CX_MODEL_FIRST_RELEASE_H
#define CX_MODEL_FIRST_RELEASE_H

#include "model/keys.h"
#include "util/names.h"

/* The keys of one home, in the order in which that release hashed them, ending with a NULL name.
 * Each has the values that the release knew, between spaces, or "*" for any. */
const struct fact *first_release_keys(enum key_home home);

#endif
