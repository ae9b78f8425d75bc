/* The tables of run.db. docs/run-format.md describes them. */
#ifndef CX_STORE_SCHEMA_H
#define CX_STORE_SCHEMA_H

#include <sqlite3.h>

#include "model/field.h"

enum table {
    METHOD,
    HISTORY,
    MACHINE,
    AXES,
    POINTS,
    POINT_AXES,
    LAYERS,
    SOURCES,
    CASES,
    PAIRS,
    VISITS,
    LIBRARIES,
    KERNELS,
    EXPLANATIONS,
    NAMED_CAUSES,
    UNNAMED_CAUSES,
    CONTROLS,
    REMEDIES,
    TABLE_COUNT
};
enum { MOST_RECORDS = 3 };

struct table_layout {
    const char *name;
    const char *own_columns;                   /* as SQL declares them; they come first */
    const struct field *records[MOST_RECORDS]; /* each of their fields is a column too */
};

struct table_layout schema_layout(enum table table);

/* These return SQLite's status. */
/* Creates each table and column that the file lacks. The rows that it has already get a new key's
 * default, which is why adding a key or a figure needs no new format. */
int schema_complete(sqlite3 *db);
/* The statement has a parameter for each column, in the layout's order. */
int schema_prepare_insert(sqlite3 *db, enum table table, sqlite3_stmt **insert);

#endif
