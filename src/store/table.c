#include "store/table.h"

#include <endian.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"

const char *table_file_name(const char *path)
{
    return *path == '/' ? path : text_format("./%s", path);
}

void table_distrust(sqlite3 *db)
{
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_busy_timeout(db, 5000);
}

int table_execute(sqlite3 *db, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    char *sql = sqlite3_vmprintf(format, values);
    va_end(values);
    int status = sql ? sqlite3_exec(db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status;
}

bool table_has_column(sqlite3 *db, const char *table, const char *column)
{
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(db, text_format("SELECT [%s] FROM %s", column, table), -1,
                                    &statement, NULL);

    sqlite3_finalize(statement);
    return status == SQLITE_OK;
}

int table_number(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *row = NULL;

    sqlite3_prepare_v2(db, sql, -1, &row, NULL);
    int value = row && sqlite3_step(row) == SQLITE_ROW ? sqlite3_column_int(row, 0) : -1;
    sqlite3_finalize(row);
    return value;
}

int table_bind(sqlite3_stmt *statement, int first, const struct field *fields, const void *record)
{
    for (; fields->name; fields++, first++) {
        if (fields->type == FIELD_INT)
            sqlite3_bind_int64(statement, first, FIELD_AT(const int64_t, fields, record));
        else if (fields->type == FIELD_REAL) /* SQLite stores NaN as NULL */
            sqlite3_bind_double(statement, first, FIELD_AT(const double, fields, record));
        else
            sqlite3_bind_text(statement, first, field_text(fields, record), -1, SQLITE_STATIC);
    }
    return first;
}

bool table_read(sqlite3_stmt *statement, const struct field *fields, void *record)
{
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        const struct field *field = field_find(fields, sqlite3_column_name(statement, column));
        bool absent = sqlite3_column_type(statement, column) == SQLITE_NULL;

        if (!field || (absent && (field->type == FIELD_BOOL || field->type == FIELD_CHOICE)))
            continue;
        if (field->type == FIELD_INT)
            FIELD_AT(int64_t, field, record) = sqlite3_column_int64(statement, column);
        else if (field->type == FIELD_REAL)
            FIELD_AT(double, field, record) =
                absent ? NAN : sqlite3_column_double(statement, column);
        else if (!field_assign(field, record, (const char *)sqlite3_column_text(statement, column)))
            return false;
    }
    return true;
}

/* Converts to or from little-endian, which is the same swap. */
static double *little_endian_copy(const void *values, size_t count)
{
    double *copy = mem_copy(values, count, sizeof *copy);

    for (size_t i = 0; i < count; i++) {
        uint64_t bits;

        memcpy(&bits, &copy[i], sizeof bits);
        bits = htole64(bits);
        memcpy(&copy[i], &bits, sizeof bits);
    }
    return copy;
}

int table_bind_series(sqlite3_stmt *statement, int first, const struct visit *visit)
{
    EACH_SAMPLED_SERIES (series) {
        const double *values = SERIES_SAMPLES(series, visit);

        sqlite3_bind_blob64(statement, first++,
                            values ? little_endian_copy(values, visit->count) : NULL,
                            visit->count * sizeof *values, free);
    }
    return first;
}

/* Each series that the visit has must be as long as the others. */
static bool read_samples(sqlite3_stmt *statement, int column, double **values, size_t *count)
{
    const void *blob = sqlite3_column_blob(statement, column);
    size_t length = (size_t)sqlite3_column_bytes(statement, column) / sizeof **values;

    if (!blob)
        return true;
    *values = little_endian_copy(blob, length);
    *count = *count ? *count : length;
    for (size_t i = 0; i < length; i++)
        if (!isfinite((*values)[i]))
            return false;
    return length && length == *count;
}

bool table_read_series(sqlite3_stmt *statement, struct visit *visit)
{
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        EACH_SAMPLED_SERIES (series)
            if (text_equal(sqlite3_column_name(statement, column), series->member) &&
                !read_samples(statement, column, &SERIES_SAMPLES(series, visit), &visit->count))
                return false;
    return true;
}
