#include "report/text/grid.h"

#include <string.h>

#include "util/mem.h"
#include "util/text.h"

/* An ALIGN_SPILL cell is wrapped only if at least NARROWEST_SPILL columns are left for it. */
enum { GUTTER = 2, NARROWEST_SPILL = 40 };

void grid_add(struct grid *grid, enum alignment alignment, const char *text)
{
    text = text_printable(text ? text : "");
    APPEND(grid->cells, grid->count,
           (struct grid_cell){.text = text,
                              .width = text_width(text, strlen(text)),
                              .column = grid->column++,
                              .alignment = alignment});
}

void grid_end_row(struct grid *grid)
{
    grid->column = 0;
}

/* The caller frees. */
static size_t *column_widths(const struct grid *grid)
{
    size_t *widths = NEW(size_t, grid->count);

    for (const struct grid_cell *cell = grid->cells; cell < grid->cells + grid->count; cell++)
        if (cell->alignment != ALIGN_SPILL)
            widths[cell->column] = MAX(widths[cell->column], cell->width);
    return widths;
}

void grid_drop_to_fit(struct grid *grid, size_t first)
{
    size_t *widths = column_widths(grid), fitting = 0;

    for (size_t used = 0; fitting < grid->count; fitting++) {
        if (fitting >= first && used + widths[fitting] > LINE_WIDTH)
            break;
        used += widths[fitting] ? widths[fitting] + GUTTER : 0;
    }
    for (struct grid_cell *cell = grid->cells; cell < grid->cells + grid->count; cell++)
        if (cell->column >= fitting)
            *cell = (struct grid_cell){.text = "", .column = cell->column};
    free(widths);
}

/* The line so far is `indent` columns long. */
static void put_wrapped(FILE *out, size_t indent, const char *text)
{
    for (size_t column = indent; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " "), width = text_width(text, length);

        if (column > indent && column + 1 + width > LINE_WIDTH) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        fprintf(out, "%s%.*s", column > indent ? " " : "", (int)length, text);
        column += width + (column > indent);
        text += length;
    }
}

void grid_print(struct grid grid, FILE *out)
{
    size_t *widths = column_widths(&grid), owed = 0, written = 0;
    const struct grid_cell *end = grid.cells + grid.count;

    /* Spaces are written only in front of text, so no line ends in them. */
    for (const struct grid_cell *cell = grid.cells; cell < end; cell++) {
        size_t padding = MAX(widths[cell->column], cell->width) - cell->width;

        owed += cell->alignment == ALIGN_RIGHT ? padding : 0;
        if (cell->width) {
            fprintf(out, "%*s", (int)owed, "");
            if (cell->alignment == ALIGN_SPILL && written + owed + NARROWEST_SPILL <= LINE_WIDTH)
                put_wrapped(out, written + owed, cell->text);
            else
                fputs(cell->text, out);
            written += owed + cell->width;
            owed = 0;
        }
        owed +=
            (cell->alignment == ALIGN_RIGHT ? 0 : padding) + (widths[cell->column] ? GUTTER : 0);
        if (cell + 1 == end || cell[1].column == 0) {
            fputc('\n', out);
            owed = written = 0;
        }
    }
    free(widths);
    free(grid.cells);
}

void grid_paragraph(FILE *out, const char *lead, const char *text)
{
    fputs(lead, out);
    put_wrapped(out, strlen(lead), text_printable(text));
    fputc('\n', out);
}

void grid_paragraphs(FILE *out, const char *lead, struct names *paragraphs)
{
    for (size_t i = 0; i < paragraphs->count; i++)
        grid_paragraph(out, lead, paragraphs->items[i]);
    names_free(paragraphs);
}
