/* Going on with a stored run. */
#ifndef CX_STUDY_RESUME_H
#define CX_STUDY_RESUME_H

#include "run/run.h"
#include "store/store.h"

/* A digest of all that a surveyed run would measure. Comments, the title and paths have no part in
 * it. */
const char *resume_identity(const struct run *run);
/* Replaces the surveyed run with the one in the locked store, provided that they are the same
 * experiment on the same kind of machine. A replicate that was cut short is set aside. */
int resume_run(struct store *store, const char *directory, struct run *run, struct error *err);

#endif
