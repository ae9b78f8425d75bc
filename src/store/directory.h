/* Where runs live: results/NAME/TIMESTAMP, with results/NAME/latest pointing to the newest. */
#ifndef CX_STORE_DIRECTORY_H
#define CX_STORE_DIRECTORY_H

#include "util/error.h"

/* Creates a directory that no other run has, even one started in the same second. */
int directory_create(const char *name, const char **directory, struct error *err);
/* Does nothing where the file system has no links. */
void directory_mark_latest(const char *directory);
/* The run that a user means by its directory, its run.db, or the folder that holds `latest`. */
const char *directory_of_run(const char *path);

#endif
