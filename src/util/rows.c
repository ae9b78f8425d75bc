#include "util/rows.h"

#include <string.h>

static void advance(struct rows *rows)
{
    char passed = *rows->at++;

    rows->where.line += passed == '\n';
    rows->where.column =
        passed == '\n' ? 1 : rows->where.column + (((unsigned char)*rows->at & 0xc0) != 0x80);
}

static bool is_padding(const struct rows *rows, char c)
{
    return c == ' ' || (c == '\t' && rows->delimiter != '\t');
}

static bool at_cell_end(const struct rows *rows)
{
    const char *at = rows->at;

    /* A space before a bracket ends no cell, so that "time (ms)" stays one heading. */
    if (rows->delimiter == ' ' && is_padding(rows, *at))
        return !is_padding(rows, at[1]) && at[1] != '(' && at[1] != '[';
    return !*at || *at == '\n' || *at == rows->delimiter;
}

static int read_cell(struct rows *rows, struct cell *cell, struct error *err)
{
    while (is_padding(rows, *rows->at))
        advance(rows);
    bool quoted = *rows->at == '"';
    *cell = (struct cell){rows->at + quoted, 0, rows->where};
    if (quoted) {
        for (advance(rows); *rows->at && (*rows->at != '"' || rows->at[1] == '"'); advance(rows))
            if (*rows->at == '"')
                advance(rows);
        if (!*rows->at)
            return error_at(err, CX_EINPUT, cell->where, "this quote is never closed");
    }
    while (!quoted && !at_cell_end(rows))
        advance(rows);
    const char *end = rows->at;
    if (quoted)
        advance(rows);
    while (is_padding(rows, *rows->at) && !at_cell_end(rows))
        advance(rows);
    if (!at_cell_end(rows))
        return error_at(err, CX_EINPUT, rows->where, "text follows a closing quote");
    while (end > cell->start && is_padding(rows, end[-1]))
        end--;
    while (cell->start < end && is_padding(rows, *cell->start))
        cell->start++;
    cell->length = (size_t)(end - cell->start);
    return CX_OK;
}

int rows_next(struct rows *rows, struct error *err)
{
    rows->count = 0;
    for (size_t column = 0;; column++) {
        struct cell cell;

        TRY(read_cell(rows, &cell, err));
        if (cell.length && column >= COLUMNS_MAX)
            return error_at(err, CX_EINPUT, cell.where,
                            "the row has more than the limit of %d columns", COLUMNS_MAX);
        if (column < COLUMNS_MAX)
            rows->cells[column] = cell;
        rows->count = cell.length ? column + 1 : rows->count;
        char end = *rows->at;
        if (end)
            advance(rows);
        if (!end || end == '\n')
            return CX_OK;
    }
}

const char *rows_text(const struct rows *rows, size_t column)
{
    const struct cell *cell = &rows->cells[column];
    struct buffer text = {0};

    if (column >= rows->count)
        return text_intern("");
    if (!memchr(cell->start, '"', cell->length))
        return text_slice(cell->start, cell->length);
    for (size_t i = 0; i < cell->length;
         i += 1 + (cell->start[i] == '"' && cell->start[i + 1] == '"'))
        buffer_add(&text, cell->start + i, 1);
    return buffer_finish(&text);
}

struct cell rows_cell(const struct rows *rows, size_t column)
{
    if (column < rows->count)
        return rows->cells[column];
    struct cell last = rows->cells[rows->count ? rows->count - 1 : 0];
    last.where.column += (int)last.length + 1;
    return (struct cell){"", 0, last.where};
}
