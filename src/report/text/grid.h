/* Aligned columns and wrapped paragraphs for a terminal. All text is made printable first. */
#ifndef CX_REPORT_TEXT_GRID_H
#define CX_REPORT_TEXT_GRID_H

#include <stdbool.h>
#include <stdio.h>

#include "util/names.h"

enum alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT,
    ALIGN_SPILL /* overflows its column and wraps */
};

struct grid_cell {
    const char *text;
    size_t width;
    size_t column;
    enum alignment alignment;
};

enum { LINE_WIDTH = 100 };

/* {0} is empty. */
struct grid {
    struct grid_cell *cells;
    size_t count;
    size_t column; /* of the next cell */
};

void grid_add(struct grid *grid, enum alignment alignment, const char *text);
void grid_end_row(struct grid *grid);
/* Drops columns from the right until the lines fit, but none before `first`. */
void grid_drop_to_fit(struct grid *grid, size_t first);
/* Prints the grid and frees it. */
void grid_print(struct grid grid, FILE *out);

/* `lead` starts the first line, and as many spaces the others. */
void grid_paragraph(FILE *out, const char *lead, const char *text);
/* Prints each with grid_paragraph, and frees the list. */
void grid_paragraphs(FILE *out, const char *lead, struct names *paragraphs);

#endif
