/* From format 1 of run.db to today's. Only the migration knows what earlier releases stored. */
#ifndef CX_STORE_MIGRATE_H
#define CX_STORE_MIGRATE_H

#include <sqlite3.h>
#include <stdbool.h>

#include "util/error.h"

/* Makes a temporary database with the same run in today's format. `original` is only read, and
 * `path` names it in messages. The caller closes `*copy`, also after a failure. */
int migrate_copy(sqlite3 *original, const char *path, sqlite3 **copy, struct error *err);

/* Whether the file has an older format. */
bool migrate_is_needed(const char *path);
/* Moves `upgraded` into the old file's place, and keeps that beside it under the name `*original`.
 * The caller has claimed the directory. */
int migrate_replace_file(const char *path, const char *upgraded, const char **original,
                         struct error *err);

#endif
