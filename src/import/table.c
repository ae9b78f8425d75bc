/* A CSV with a column `time`, optional columns replicate, round and iteration, and axes. */
#include <math.h>
#include <string.h>

#include "import/builder.h"
#include "import/cell.h"
#include "util/mem.h"
#include "util/rows.h"

enum { LAST_HEADER_LINE = 100, ABSENT = -1 };
enum special { REPLICATE, ROUND, ITERATION, SPECIALS };
static const char *const special_names[] = {"replicate", "round", "iteration", NULL};

/* A sample's place by its iteration column. */
struct numbered {
    double iteration;
    size_t row;
    double time;
};

struct numbering {
    struct numbered *items;
    size_t count;
};

struct table {
    struct builder *builder;
    struct rows rows;
    size_t width, time, axes[COLUMNS_MAX];
    int specials[SPECIALS];
    int numbers_points; /* the column in which `report --samples` numbers them */
    size_t *point_numbers, point_number_count;
    const struct unit *unit;
    char decimal;
    struct lookup labels[ITERATION], visits;
    struct numbering *numberings; /* for each visit, where there is an iteration column */
    size_t numbering_count;
};

static size_t count_time_columns(const struct rows *rows, size_t *column, const char **suffix)
{
    size_t found = 0;

    for (size_t i = rows->count; i-- > 0;) {
        const char *own;

        if (cell_names_time(rows_text(rows, i), &own)) {
            *column = i;
            *suffix = own;
            found++;
        }
    }
    return found;
}

/* The header is the first line with a time column, under the delimiter that splits it most. A lone
 * column gets none, so that its decimal commas stay whole. */
static bool find_header(struct rows *rows, const char *text, const char *path)
{
    static const char delimiters[] = {'\n', ',', ';', '\t', '|'};
    const char *suffix;
    struct error ignored;
    size_t column;

    for (int line = 1; *text && line <= LAST_HEADER_LINE; line++) {
        struct rows start = {text + strspn(text, "# "), {path, line, 1 + (int)strspn(text, "# ")}};
        size_t most = 0;
        char best = 0;

        for (size_t i = 0; i < COUNT_OF(delimiters) && *start.at; i++) {
            *rows = start;
            rows->delimiter = delimiters[i];
            if (rows_next(rows, &ignored) == CX_OK && rows->count > most &&
                count_time_columns(rows, &column, &suffix)) {
                most = rows->count;
                best = delimiters[i];
            }
        }
        if (most) {
            *rows = start;
            rows->delimiter = best;
            return rows_next(rows, &ignored) == CX_OK;
        }
        text = strchrnul(text, '\n');
        text += *text == '\n';
    }
    return false;
}

/* An index that pandas or R added, or what `report --samples` prints beside each time. */
static bool is_ignored(const struct rows *header, const char *name)
{
    static const char *const derived[] = {"point", "start_s", "age", "outlier", NULL};
    size_t present = 0;

    for (size_t i = 0; i < header->count; i++)
        present += text_find(derived, rows_text(header, i)) >= 0;
    return !*name || text_starts_with(name, "unnamed:") ||
           (present == COUNT_OF(derived) - 1 &&
            (text_find(derived, name) >= 0 || text_equal(name, "dispatch_s")));
}

static int read_header(struct table *table)
{
    const struct rows *rows = &table->rows;
    struct run *run = table->builder->run;
    struct error *err = table->builder->err;
    struct lookup seen = {0};
    const char *suffix = "";
    int rc = CX_OK;

    table->width = rows->count;
    if (count_time_columns(rows, &table->time, &suffix) > 1)
        return error_at(err, CX_EINPUT, rows->cells[table->time].where,
                        "several columns are named time; keep one");
    table->unit = cell_unit(suffix);
    if (*suffix && !table->unit) {
        error_describe(err, rows->cells[table->time].where, "'%.40s' is not a unit of time",
                       suffix);
        return error_hinted(err, CX_EINPUT, "use ns, us, ms, s, min or h");
    }
    for (size_t i = 0; rc == CX_OK && i < rows->count; i++) {
        const char *name = rows_text(rows, i), *lower = text_lower(name);

        if (text_equal(lower, "point") && is_ignored(rows, lower))
            table->numbers_points = (int)i;
        if (i == table->time || is_ignored(rows, lower))
            continue;
        if (lookup_claim(&seen, lower, i) != i)
            rc = error_at(err, CX_EINPUT, rows->cells[i].where, "two columns are named '%.80s'",
                          name);
        else if (text_find(special_names, lower) >= 0)
            table->specials[text_find(special_names, lower)] = (int)i;
        else
            table->axes[names_include(
                &run->axes,
                text_equal(lower, "refresh") || text_equal(lower, "case") ? lower : name)] = i;
    }
    lookup_free(&seen);
    return rc;
}

/* 0,5 is the same value of an axis as 0.5. */
static const char *axis_value(const struct table *table, size_t column)
{
    const char *text = rows_text(&table->rows, column), *comma = strchr(text, ',');
    double number;

    if (comma && table->rows.delimiter != ',') {
        const char *pointed = text_format("%.*s.%s", (int)(comma - text), text, comma + 1);

        if (text_equal(units_scan_number(pointed, &number), ""))
            return pointed;
    }
    return *text ? text : NULL;
}

static struct where place_of(const struct table *table, size_t column)
{
    return table->rows.cells[MIN(column, table->rows.count - 1)].where;
}

static int find_visit(struct table *table, size_t *visit)
{
    struct builder *builder = table->builder;
    const char *values[COLUMNS_MAX];
    size_t point, numbers[ITERATION] = {0};

    for (size_t i = 0; i < builder->run->axes.count; i++)
        values[i] = axis_value(table, table->axes[i]);
    TRY(builder_point(builder, values, place_of(table, 0), &point));
    if (table->numbers_points != ABSENT && point == table->point_number_count)
        APPEND(table->point_numbers, table->point_number_count,
               strtoul(rows_text(&table->rows, (size_t)table->numbers_points), NULL, 10));
    for (enum special special = REPLICATE; special < ITERATION; special++) {
        if (table->specials[special] == ABSENT)
            continue;
        const char *label = rows_text(&table->rows, (size_t)table->specials[special]);
        if (!*label)
            return error_at(builder->err, CX_EINPUT,
                            place_of(table, (size_t)table->specials[special]), "the %s is missing",
                            special_names[special]);
        numbers[special] =
            lookup_claim(&table->labels[special], label, table->labels[special].count);
    }
    const struct visit *last = builder->run->visit_count ? &builder->run->visits[*visit] : NULL;
    if (last && last->point == (int64_t)point && last->replicate == (int64_t)numbers[REPLICATE] &&
        last->round == (int64_t)numbers[ROUND])
        return CX_OK;
    *visit = lookup_claim(&table->visits,
                          text_format("%zu %zu %zu", point, numbers[REPLICATE], numbers[ROUND]),
                          builder->run->visit_count);
    if (*visit == builder->run->visit_count) {
        builder_visit(builder, point, (int64_t)numbers[REPLICATE], (int64_t)numbers[ROUND]);
        APPEND(table->numberings, table->numbering_count, (struct numbering){0});
    }
    return CX_OK;
}

static int note_iteration(struct table *table, size_t visit, double time)
{
    size_t column = (size_t)table->specials[ITERATION];
    const struct cell *cell = &table->rows.cells[column];
    struct numbering *numbering = &table->numberings[visit];
    double iteration;
    const struct unit *unit;

    if (column >= table->rows.count ||
        cell_read_time(cell->start, cell->length, cell->where, &(char){0}, &iteration, &unit,
                       table->builder->err) != CX_OK)
        return error_at(table->builder->err, CX_EINPUT, place_of(table, column),
                        "the iteration must be a number");
    APPEND(numbering->items, numbering->count,
           (struct numbered){iteration, numbering->count, time});
    return CX_OK;
}

static int read_row(struct table *table, size_t *visit)
{
    struct builder *builder = table->builder;
    const struct rows *rows = &table->rows;
    const struct cell *cell = &rows->cells[table->time];
    const struct unit *unit;
    double number;

    if (rows->count > table->width) {
        error_describe(builder->err, rows->cells[table->width].where,
                       "the row has %zu cells, but the header only %zu", rows->count, table->width);
        return error_hinted(
            builder->err, CX_EINPUT,
            "a cell that holds the delimiter, as a decimal comma may, needs quotes");
    }
    if (table->time >= rows->count)
        return error_at(builder->err, CX_EINPUT,
                        ((struct where){builder->path, rows->cells[0].where.line,
                                        place_of(table, table->time).column +
                                            (int)rows->cells[rows->count - 1].length + 1}),
                        "the time is missing");
    TRY(cell_read_time(cell->start, cell->length, cell->where, &table->decimal, &number, &unit,
                       builder->err));
    number *= builder_unit(builder, unit ? unit : table->unit);
    TRY(find_visit(table, visit));
    TRY(builder_sample(builder, *visit, number, cell->where));
    return table->specials[ITERATION] == ABSENT ? CX_OK : note_iteration(table, *visit, number);
}

static int compare_numbered(const void *left, const void *right)
{
    const struct numbered *a = left, *b = right;

    return a->iteration != b->iteration
               ? (a->iteration > b->iteration) - (a->iteration < b->iteration)
               : (a->row > b->row) - (a->row < b->row);
}

/* Where numbers repeat, the column cannot give the order, and the file's own stands. */
static void put_in_order(struct visit *visit, struct numbering *numbering)
{
    if (!numbering->count)
        return;
    qsort(numbering->items, numbering->count, sizeof *numbering->items, compare_numbered);
    for (size_t i = 1; i < numbering->count; i++)
        if (numbering->items[i].iteration == numbering->items[i - 1].iteration)
            return;
    for (size_t i = 0; i < numbering->count; i++)
        visit->times[i] = numbering->items[i].time;
}

/* Files joined end to end repeat their header. */
static bool is_not_data(const struct table *table)
{
    const struct rows *rows = &table->rows;
    const char *suffix;

    return !rows->count ||
           (rows->cells[0].start[0] == '#' && (rows->count < table->width || table->width == 1)) ||
           (table->time < rows->count && strchr("tT", rows->cells[table->time].start[0]) &&
            cell_names_time(rows_text(rows, table->time), &suffix));
}

/* A spreadsheet's last row may sum up the others. It cannot be told from a real point for certain.
 */
static void note_summing_row(struct builder *builder)
{
    static const char *const words[] = {"total", "sum", "mean", "average", "median", NULL};
    const struct run *run = builder->run;

    for (size_t i = 0; run->point_count && i < run->axes.count; i++) {
        const char *value = run->points[run->point_count - 1].axes[i];

        if (value && text_find(words, text_lower(value)) >= 0 &&
            run->visits[run->visit_count - 1].count == 1)
            builder_note(builder, text_format("the row '%s' is read as a point of its own; remove "
                                              "it if it sums up the others",
                                              value));
    }
}

int read_table(struct builder *builder, const char *text, bool *found)
{
    struct table table = {
        .builder = builder, .specials = {ABSENT, ABSENT, ABSENT}, .numbers_points = ABSENT};
    size_t visit = 0;

    *found = find_header(&table.rows, text, builder->path);
    int rc = *found ? read_header(&table) : CX_OK;
    while (*found && rc == CX_OK && *table.rows.at) {
        rc = rows_next(&table.rows, builder->err);
        if (rc == CX_OK && !is_not_data(&table))
            rc = read_row(&table, &visit);
    }
    for (size_t i = 0; i < table.numbering_count; i++) {
        if (rc == CX_OK)
            put_in_order(&builder->run->visits[i], &table.numberings[i]);
        free(table.numberings[i].items);
    }
    if (rc == CX_OK)
        note_summing_row(builder);
    if (rc == CX_OK && table.point_numbers)
        builder_renumber(builder, table.point_numbers);
    free(table.point_numbers);
    free(table.numberings);
    lookup_free(&table.visits);
    lookup_free(&table.labels[REPLICATE]);
    lookup_free(&table.labels[ROUND]);
    if (builder->run->point_count > 10 && builder->run->point_count == builder->samples)
        builder_note(builder, "every row is a point of its own, since each column but time, "
                              "replicate, round and iteration is an axis");
    return rc;
}
