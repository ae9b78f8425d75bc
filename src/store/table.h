/* SQLite tables whose columns are a struct's fields. Columns are read by name, and a field that
 * has no column keeps its value, so adding a field needs no migration. */
#ifndef CX_STORE_TABLE_H
#define CX_STORE_TABLE_H

#include <sqlite3.h>

#include "model/field.h"

/* The path in a form that SQLite cannot take for a URI. */
const char *table_file_name(const char *path);

/* Turns off the views and triggers that a stranger's file may hold. */
void table_distrust(sqlite3 *db);

/* "[name] TYPE", and a key's default. */
const char *table_column(const struct field *field);
bool table_has_column(sqlite3 *db, const char *table, const char *column);
/* The whole number that a query gives; -1 if it fails. */
int table_number(sqlite3 *db, const char *sql);
/* Binds the fields from parameter `first` on, and returns the next parameter's number. */
int table_bind(sqlite3_stmt *statement, int first, const struct field *fields, const void *record);
/* False if a column holds what its field cannot. */
bool table_read(sqlite3_stmt *statement, const struct field *fields, void *record);

/* Arrays of doubles are little-endian blobs. NULL is stored as NULL. */
void table_bind_doubles(sqlite3_stmt *statement, int parameter, const double *values, size_t count);
/* The caller frees. NULL for a NULL column. */
double *table_read_doubles(sqlite3_stmt *statement, int column, size_t *count);

#endif
