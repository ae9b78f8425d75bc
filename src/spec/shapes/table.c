/* A CSV whose columns are layer keys, `name` and `count`. Each row is read as a little experiment.
 */
#include <string.h>

#include "spec/assemble.h"
#include "spec/shapes/list.h"
#include "util/mem.h"
#include "util/rows.h"
#include "util/units.h"

struct table {
    struct shape_list *list;
    struct rows rows;
    struct names heading;
};

static bool is_layer_key(const char *name)
{
    return key_find(name) && key_find(name)->group == GROUP_LAYER &&
           key_find(name)->type != KEY_SHAPES;
}

static int next_row(struct rows *rows, struct error *err)
{
    for (rows->count = 0; *rows->at && !rows->count;) {
        if (*rows->at != '#') {
            TRY(rows_next(rows, err));
            continue;
        }
        rows->at += strcspn(rows->at, "\n");
        rows->at += *rows->at != 0;
        rows->where.line++;
    }
    return CX_OK;
}

static int read_heading(struct table *table)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        const char *name = text_lower(rows_text(&table->rows, i));
        struct where where = table->rows.cells[i].where;

        if (text_find(table->heading.items, name) >= 0)
            return error_at(table->list->err, CX_EINPUT, where, "the column %s stands twice", name);
        /* A data frame's index has no heading. */
        if (*name && !text_equal(name, "name") && !text_equal(name, "count") && !is_layer_key(name))
            return key_find(name)
                       ? error_at(table->list->err, CX_EINPUT, where,
                                  "%s is no layer key, so it belongs in the experiment file", name)
                       : key_unknown(name, where, table->list->err);
        names_add(&table->heading, name);
    }
    return CX_OK;
}

static int read_cells(struct table *table, struct document *row, const char **name, double *count)
{
    struct error *err = table->list->err;

    if (table->rows.count > table->heading.count)
        return error_at(err, CX_EINPUT, table->rows.cells[table->heading.count].where,
                        "this row has more cells than the heading; write a pair of sizes as 1x3");
    for (size_t i = 0; i < table->rows.count; i++) {
        const char *column = table->heading.items[i], *text = rows_text(&table->rows, i);
        struct binding binding = {key_find(column), .where = table->rows.cells[i].where};

        if (text_equal(column, "name"))
            *name = text;
        if (*text && text_equal(column, "count") && !text_equal(units_scan_number(text, count), ""))
            return error_at(err, CX_EINPUT, binding.where, "count cannot be '%.40s'", text);
        if (!*text || !is_layer_key(column))
            continue;
        int rc = binding_parse(&binding, text, &(struct scope){0}, err);
        APPEND(row->top.bindings, row->top.count, binding);
        TRY(rc);
        if (binding.is_axis)
            return error_at(err, CX_EINPUT, binding.where,
                            "a cell holds one value; write a pair of sizes as 1x3");
    }
    return CX_OK;
}

static int read_row(struct table *table)
{
    struct document row = {.top = {.where = table->rows.cells[0].where, .layers = 1}};
    struct settings settings = {0};
    struct variant variant;
    const char *name = "";
    double count = 1;
    int rc = read_cells(table, &row, &name, &count);

    variant_open(&variant, &row, &row.top, NULL);
    if (rc == CX_OK)
        rc = assemble_settings(&variant, &settings, table->list->err);
    if (rc == CX_OK)
        rc = shape_list_add(table->list, settings.layers, name, count, row.top.where);
    variant_close(&variant);
    settings_free(&settings);
    document_free(&row);
    return rc == CX_OK ? CX_OK : CX_EINPUT;
}

static bool find_heading(struct table *table, const char *text, const char *path)
{
    struct error ignored;

    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        table->rows = (struct rows){text, {path, 1, 1}, *delimiter};
        for (size_t i = 0,
                    count = next_row(&table->rows, &ignored) == CX_OK ? table->rows.count : 0;
             i < count; i++)
            if (count > 1 && is_layer_key(text_lower(rows_text(&table->rows, i))))
                return true;
    }
    return false;
}

int read_shape_table(struct shape_list *list, const char *text, const char *path, bool *found)
{
    struct table table = {list};

    *found = find_heading(&table, text, path);
    int rc = *found ? read_heading(&table) : CX_OK;
    while (*found && rc == CX_OK && (rc = next_row(&table.rows, list->err)) == CX_OK &&
           table.rows.count)
        rc = read_row(&table);
    names_free(&table.heading);
    return rc;
}
