#include "report/text/grid.h"

#include <string.h>

#include "util/mem.h"
#include "util/text.h"

enum { GUTTER = 2, LINE_WIDTH = 100 };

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

void grid_print(struct grid *grid, FILE *out)
{
    size_t *widths = NEW(size_t, grid->count), owed = 0;
    const struct grid_cell *end = grid->cells + grid->count;

    for (const struct grid_cell *cell = grid->cells; cell < end; cell++)
        if (cell->alignment != ALIGN_SPILL)
            widths[cell->column] = MAX(widths[cell->column], cell->width);
    /* Spaces are written only in front of text, so no line ends in them. */
    for (const struct grid_cell *cell = grid->cells; cell < end; cell++) {
        size_t slack = MAX(widths[cell->column], cell->width) - cell->width;

        owed += cell->alignment == ALIGN_RIGHT ? slack : 0;
        if (cell->width) {
            fprintf(out, "%*s%s", (int)owed, "", cell->text);
            owed = 0;
        }
        owed += (cell->alignment == ALIGN_RIGHT ? 0 : slack) + (widths[cell->column] ? GUTTER : 0);
        if (cell + 1 == end || cell[1].column == 0) {
            fputc('\n', out);
            owed = 0;
        }
    }
    free(widths);
    free(grid->cells);
    *grid = (struct grid){0};
}

void grid_paragraph(FILE *out, const char *lead, const char *text)
{
    size_t indent = strlen(lead), column = indent;

    fputs(lead, out);
    for (text = text_printable(text); *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " "), width = text_width(text, length);

        if (column > indent && column + 1 + width > LINE_WIDTH) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        }
        fprintf(out, "%s%.*s", column > indent ? " " : "", (int)length, text);
        column += width + (column > indent);
        text += length;
    }
    fputc('\n', out);
}
