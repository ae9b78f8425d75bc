/* Splits delimited text into rows of cells, by the quoting rules of RFC 4180. */
#ifndef CX_UTIL_ROWS_H
#define CX_UTIL_ROWS_H

#include "util/text.h"

enum { COLUMNS_MAX = 256 };

/* Trimmed and without its quotes; a doubled quote inside is still doubled. */
struct cell {
    const char *start;
    size_t length;
    struct where where;
};

struct rows {
    const char *at;
    struct where where;
    char delimiter; /* a space stands for any run of spaces and tabs */
    struct cell cells[COLUMNS_MAX];
    size_t count; /* without empty cells at the row's end, so 0 for an empty row */
};

/* Reads one row; `at` must not be at the end. */
int rows_next(struct rows *rows, struct error *err);
/* The cell's interned text, with doubled quotes made single; "" beyond the row's end. */
const char *rows_text(const struct rows *rows, size_t column);

/* A column beyond the row's end gives an empty cell, which error messages place after the last one.
 */
struct cell rows_cell(const struct rows *rows, size_t column);

#endif
