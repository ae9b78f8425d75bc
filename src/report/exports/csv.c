/* CSV as RFC 4180 has it. Times are in seconds, and an unknown figure is an empty cell. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/columns.h"
#include "report/report.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* Each cell comes with the comma before it. */
static const char *text_cell(const char *text)
{
    struct buffer cell = {0};
    double number;

    text = text_printable(text ? text : "");
    bool quoted = strpbrk(text, ",\";") != NULL;
    /* A spreadsheet would run such text as a formula, unless it follows an apostrophe. `analyze`
     * removes one apostrophe, so such text that already starts with some gets another. */
    const char *first = text + strspn(text, "'");
    bool formula =
        *first && strchr("=+-@", *first) && !text_equal(units_scan_number(text, &number), "");
    buffer_printf(&cell, ",%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (; *text; text++)
        buffer_add(&cell, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    buffer_printf(&cell, "%s", quoted ? "\"" : "");
    return buffer_finish(&cell);
}

static const char *text_cells(const char *const *texts, size_t count)
{
    struct buffer cells = {0};

    for (size_t i = 0; i < count; i++)
        buffer_printf(&cells, "%s", text_cell(texts[i]));
    return buffer_finish(&cells);
}

static void put_number(FILE *out, double value)
{
    fputc(',', out);
    if (isfinite(value))
        fprintf(out, "%.15g", value);
}

static void put_heading(FILE *out, const struct column *column)
{
    fputs(text_cell(column->name), out);
    if (column->type == COLUMN_ESTIMATE)
        fprintf(out, ",%s_low,%s_high", column->name, column->name);
}

static void put_content(FILE *out, const struct column *column, struct content content)
{
    if (column->type == COLUMN_TEXT)
        fputs(text_cell(content.text), out);
    else
        put_number(out, content.figure.value);
    if (column->type == COLUMN_ESTIMATE) {
        put_number(out, content.figure.low);
        put_number(out, content.figure.high);
    }
}

static void put_row(FILE *out, const struct columns *columns, struct row row)
{
    fprintf(out, "%td%s", row.point - row.run->points,
            text_cells(row.point->axes, row.run->axes.count));
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].flags & IN_CSV)
            put_content(out, &columns->items[i], column_read(&columns->items[i], &row));
    fputc('\n', out);
}

void report_csv(FILE *out, const struct run *run, const struct analysis *analysis)
{
    size_t *starts;
    struct row *rows = rows_by_point(run, analysis, &starts);
    struct columns columns = columns_of_run(run);

    fprintf(out, "id%s", text_cells(run->axes.items, run->axes.count));
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i].flags & IN_CSV)
            put_heading(out, &columns.items[i]);
    fputc('\n', out);
    for (size_t i = 0; i < starts[run->point_count]; i++)
        put_row(out, &columns, rows[i]);
    free(columns.items);
    free(rows);
    free(starts);
}

void report_census(FILE *out, const struct census *census)
{
    struct names columns = {0};

    for (const struct facts *row = census->rows; row < census->rows + census->count; row++)
        for (size_t i = 0; i < row->count; i++)
            names_include(&columns, row->items[i].name);
    fprintf(out, "%s\n", text_join(columns.items, ","));
    for (const struct facts *row = census->rows; row < census->rows + census->count; row++) {
        for (size_t i = 0; i < columns.count; i++)
            fputs(text_cell(facts_get(row, columns.items[i])) + (i == 0), out);
        fputc('\n', out);
    }
    names_free(&columns);
}

void report_samples(FILE *out, const struct run *run, const struct analysis *analysis)
{
    const struct series *others[SERIES_COUNT];
    size_t other_count = 0;

    fprintf(out, "point%s%s,replicate,round,iteration,start_s,age,outlier,time_s",
            text_cells(run->axes.items, run->axes.count),
            run->provenance.machine_kinds > 1 ? ",machine" : "");
    EACH_SAMPLED_SERIES (series) {
        if (series->name && run_has_series(run, series)) {
            others[other_count++] = series;
            fprintf(out, ",%s_s", series->name);
        }
    }
    fputc('\n', out);
    for (const struct visit *visit = run->visits;
         visit < run->visits + run->visit_count && !ferror(out); visit++) {
        const struct point *point = &run->points[visit->point];
        const char *axes = text_cells(point->axes, run->axes.count);

        if (run->provenance.machine_kinds > 1)
            axes = text_format("%s,%" PRId64, axes, visit->machine);
        for (size_t i = 0; i < visit->count && run_counts_visit(run, visit); i++) {
            fprintf(out, "%" PRId64 "%s,%" PRId64 ",%" PRId64 ",%zu,", visit->point, axes,
                    visit->replicate, visit->round, i);
            if (visit->starts && !isnan(visit->began))
                fprintf(out, "%.9f", visit->began + visit->starts[i]);
            put_number(out, point->settings.refresh ? (double)point_sample_age(point, i) : NAN);
            fprintf(out, ",%d,%.15g",
                    summary_is_outlier(&analysis->summaries[visit->point], visit->times[i]),
                    visit->times[i]);
            for (size_t j = 0; j < other_count; j++)
                put_number(out, SERIES_SAMPLES(others[j], visit)
                                    ? SERIES_SAMPLES(others[j], visit)[i]
                                    : NAN);
            fputc('\n', out);
        }
    }
}
