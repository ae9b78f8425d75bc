/* `algorithm = remembered`: the winners of searches, one file each under $XDG_CACHE_HOME/convexp.
 */
#ifndef CX_PLAN_REMEMBER_H
#define CX_PLAN_REMEMBER_H

#include "model/visit.h"

/* Everything on which the winner depends: the device, the library's version and the problem. */
const char *remember_key(const struct settings *problem, const struct worker_info *info,
                         const char *cpu);
/* NULL if there is no entry, or a damaged one. */
const char *remember_recall(const char *key);
/* Returns the algorithm to use. Shards may search at the same time and must agree, so the first to
 * store its winner decides. Only a damaged entry, or one that names `stale`, is replaced. A cache
 * that cannot be written only costs another search, so this cannot fail. */
const char *remember_store(const char *key, const char *algorithm, const char *stale);

#endif
