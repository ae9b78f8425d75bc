/* The right to write to a run's directory, which one process has at a time. A command keeps it from
 * before it first looks at the run until its last figure is drawn. */
#ifndef CX_STORE_CLAIM_H
#define CX_STORE_CLAIM_H

#include "util/error.h"

/* Makes the directory, and claims it until claim_release_all. Claiming it again changes nothing.
 * Another process's claim is bad input. */
int claim_take(const char *directory, struct error *err);
/* Fails if the directory was claimed, and the claim has been lost since. */
int claim_check(const char *directory, struct error *err);
/* Gives up the latest claim early, as for the run of a control. The command's own run stays
 * claimed. */
void claim_release_part(const char *directory);
void claim_release_all(void);

#endif
