/* A lock between processes, which may be on different hosts. */
#ifndef CX_UTIL_LOCK_H
#define CX_UTIL_LOCK_H

#include <stdbool.h>

#include "util/error.h"

struct lock;

/* The lock is a file at `path`, whose directory must exist. It is CX_EINPUT if another process has
 * it, or may still have it. `activity` completes the message "another convexp is ...". `*out` is
 * NULL after a failure. */
int lock_take(struct lock **out, const char *path, const char *activity, struct error *err);
/* False if its file has been removed or moved, so that another process could have the lock now. */
bool lock_is_held(const struct lock *lock);
/* Accepts NULL. */
void lock_release(struct lock *lock);

#endif
