/* SQLite tables whose columns are a struct's fields. Columns are read by name, and a field that
 * has no column keeps its value, so adding a field needs no migration. */
#ifndef CX_STORE_TABLE_H
#define CX_STORE_TABLE_H

#include <sqlite3.h>

#include "model/visit.h"

/* The path in a form that SQLite cannot take for a URI. */
const char *table_file_name(const char *path);

/* Turns off the views and triggers that a stranger's file may hold. */
void table_distrust(sqlite3 *db);

/* Returns SQLite's status. The format is sqlite3_mprintf's, in which %Q quotes a text or writes
 * NULL. */
int table_execute(sqlite3 *db, const char *format, ...);
bool table_has_column(sqlite3 *db, const char *table, const char *column);
/* The whole number that a query gives; -1 if it fails. */
int table_number(sqlite3 *db, const char *sql);
/* Binds the fields from parameter `first` on, and returns the next parameter's number. */
int table_bind(sqlite3_stmt *statement, int first, const struct field *fields, const void *record);
/* False if a column holds what its field cannot. */
bool table_read(sqlite3_stmt *statement, const struct field *fields, void *record);

/* The same two for a visit's samples. Each series is a blob of little-endian doubles, or NULL if it
 * was not measured. */
int table_bind_series(sqlite3_stmt *statement, int first, const struct visit *visit);
bool table_read_series(sqlite3_stmt *statement, struct visit *visit);

#endif
