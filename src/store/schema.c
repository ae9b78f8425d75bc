#include "store/schema.h"

#include <string.h>

#include "run/run.h"
#include "store/table.h"
#include "util/text.h"

/* A series of each visit is among the visit's fields. */
#define BLOB_COLUMN(member, ...) ", " #member " BLOB"
#define NO_BLOB(...)

struct table_layout schema_layout(enum table table)
{
    const struct table_layout layouts[TABLE_COUNT] = {
        [METHOD] = {.name = "method",
                    .own_columns = "id INTEGER PRIMARY KEY",
                    .records = {key_fields(HOME_METHOD)}},
        [HISTORY] = {.name = "history",
                     .own_columns = "id INTEGER PRIMARY KEY",
                     .records = {provenance_fields, run_state_fields}},
        [MACHINE] = {.name = "machine",
                     .own_columns = "id INTEGER PRIMARY KEY, name TEXT, value TEXT"},
        [AXES] = {.name = "axes", .own_columns = "id INTEGER PRIMARY KEY, name TEXT"},
        [POINTS] = {.name = "points",
                    .own_columns = "id INTEGER PRIMARY KEY",
                    .records = {point_fields, key_fields(HOME_PROCESS), key_fields(HOME_SETTINGS)}},
        [POINT_AXES] = {.name = "point_axes",
                        .own_columns = "point INTEGER, axis INTEGER, value TEXT"},
        [LAYERS] = {.name = "layers",
                    .own_columns = "point INTEGER",
                    .records = {key_fields(HOME_LAYER)}},
        [SOURCES] = {.name = "sources",
                     .own_columns = "id INTEGER PRIMARY KEY, path TEXT, text TEXT"},
        [CASES] = {.name = "cases",
                   .own_columns = "point INTEGER PRIMARY KEY, source INTEGER",
                   .records = {key_fields(HOME_CASE)}},
        [PAIRS] = {.name = "pairs",
                   .own_columns = "id INTEGER PRIMARY KEY",
                   .records = {pair_fields}},
        [VISITS] = {.name = "visits",
                    .own_columns = "id INTEGER PRIMARY KEY" EACH_SERIES(BLOB_COLUMN, NO_BLOB),
                    .records = {visit_place_fields, visit_measured_fields}},
        [LIBRARIES] = {.name = "libraries",
                       .own_columns = "point INTEGER",
                       .records = {library_use_fields}},
        [KERNELS] = {.name = "kernels",
                     .own_columns = "point INTEGER",
                     .records = {kernel_use_fields}},
        [EXPLANATIONS] = {.name = "explanations",
                          .own_columns = "id INTEGER PRIMARY KEY",
                          .records = {explanation_fields}},
        [NAMED_CAUSES] = {.name = "named_causes",
                          .own_columns = "id INTEGER PRIMARY KEY, explanation INTEGER",
                          .records = {named_cause_fields}},
        [UNNAMED_CAUSES] = {.name = "unnamed_causes",
                            .own_columns = "id INTEGER PRIMARY KEY, explanation INTEGER",
                            .records = {unnamed_cause_fields}},
        [CONTROLS] = {.name = "controls",
                      .own_columns = "id INTEGER PRIMARY KEY, explanation INTEGER",
                      .records = {control_result_fields}},
        [REMEDIES] = {.name = "remedies",
                      .own_columns = "id INTEGER PRIMARY KEY",
                      .records = {remedy_fields}},
    };

    return layouts[table];
}

/* Each column's name, with its declaration. The caller frees. */
static struct facts columns_of(const struct table_layout *layout)
{
    struct facts columns = {0};
    struct names own = {0};

    names_split(&own, layout->own_columns, ',');
    for (size_t i = 0; i < own.count; i++)
        facts_set(&columns, text_slice(own.items[i], strcspn(own.items[i], " ")), own.items[i]);
    names_free(&own);
    for (size_t i = 0; i < MOST_RECORDS && layout->records[i]; i++)
        for (const struct field *field = layout->records[i]; field->name; field++)
            facts_set(&columns, field->name, table_column(field));
    return columns;
}

static void add_missing(struct buffer *sql, sqlite3 *db, const struct table_layout *layout)
{
    struct facts columns = columns_of(layout);

    if (table_has_column(db, layout->name, "rowid")) {
        for (size_t i = 0; i < columns.count; i++)
            if (!table_has_column(db, layout->name, columns.items[i].name))
                buffer_printf(sql, "ALTER TABLE %s ADD COLUMN %s;", layout->name,
                              columns.items[i].value);
    } else {
        buffer_printf(sql, "CREATE TABLE %s (", layout->name);
        for (size_t i = 0; i < columns.count; i++)
            buffer_printf(sql, "%s%s", i ? ", " : "", columns.items[i].value);
        buffer_printf(sql, ");");
    }
    facts_free(&columns);
}

int schema_complete(sqlite3 *db)
{
    struct buffer sql = {0};

    for (enum table table = 0; table < TABLE_COUNT; table++) {
        struct table_layout layout = schema_layout(table);

        add_missing(&sql, db, &layout);
    }
    /* A point's rows are replaced whenever its status changes. */
    buffer_printf(&sql, "CREATE INDEX IF NOT EXISTS libraries_by_point ON libraries (point);"
                        "CREATE INDEX IF NOT EXISTS kernels_by_point ON kernels (point)");
    return sqlite3_exec(db, buffer_finish(&sql), NULL, NULL, NULL);
}

int schema_prepare_insert(sqlite3 *db, enum table table, sqlite3_stmt **insert)
{
    struct table_layout layout = schema_layout(table);
    struct facts columns = columns_of(&layout);
    struct buffer names = {0}, values = {0};

    for (size_t i = 0; i < columns.count; i++) {
        buffer_printf(&names, "%s[%s]", i ? ", " : "", columns.items[i].name);
        buffer_printf(&values, i ? ", ?" : "?");
    }
    facts_free(&columns);
    const char *sql = text_format("INSERT OR REPLACE INTO %s (%s) VALUES (%s)", layout.name,
                                  buffer_finish(&names), buffer_finish(&values));
    return sqlite3_prepare_v2(db, sql, -1, insert, NULL);
}
