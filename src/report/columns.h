/* The one table of columns. The CSV and the JSON write whatever it lists, and the tables for people
 * take their columns from it by name. Each series of model/series.h adds its own. */
#ifndef CX_REPORT_COLUMNS_H
#define CX_REPORT_COLUMNS_H

#include "analyze/analysis.h"

/* A point, and perhaps one of its comparisons. */
struct row {
    const struct run *run;
    const struct point *point;
    const struct summary *summary;
    const struct comparison *comparison; /* may be NULL */
};

/* What a column holds for a row: a text, or a figure. NULL and NaN are "unknown". */
struct content {
    const char *text;
    struct estimate figure;
};

enum column_type { COLUMN_TEXT, COLUMN_COUNT, COLUMN_NUMBER, COLUMN_ESTIMATE };

enum column_flag {
    IN_CSV = 1 << 0,
    IN_JSON = 1 << 1,
    OF_COMPARISON = 1 << 2, /* so the JSON has it under `comparisons`, and not under `points` */
};

struct column {
    const char *name;
    enum column_type type;
    unsigned flags;
    struct content (*read)(const struct row *, size_t place);
    size_t place; /* tells `read` which member, series or key is meant */
    /* For people; NULL in a column that only programs are given. */
    const char *heading;
    const char *(*show)(double);
};

struct columns {
    struct column *items;
    size_t count;
};

/* In the order of the CSV. Some are in it only if this run has a use for them. The caller frees
 * `items`. */
struct columns columns_of_run(const struct run *run);
/* The name must be that of a column. */
const struct column *column_named(const struct columns *columns, const char *name);
struct content column_read(const struct column *column, const struct row *row);
struct row row_of(const struct run *run, const struct analysis *analysis, size_t point,
                  const struct comparison *comparison);
/* A row for each comparison, and one for each point that has none. Those of point i run from
 * `starts[i]` up to `starts[i + 1]`. The caller frees both arrays. */
struct row *rows_by_point(const struct run *run, const struct analysis *analysis, size_t **starts);

#endif
