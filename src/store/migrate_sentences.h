/* Two steps of the migration. Release c479ee4 stored sentences where there are now tables, and
 * these take them apart. They return SQLite's status. */
#ifndef CX_STORE_MIGRATE_SENTENCES_H
#define CX_STORE_MIGRATE_SENTENCES_H

#include <sqlite3.h>

/* Fills in `libraries` from the implementation's name, for each point that has none. */
int migrate_implementations(sqlite3 *db);
/* Fills in `unnamed_causes` from the lines "Ruled out: ..." and "Left open: ...". */
int migrate_remarks(sqlite3 *db);

#endif
