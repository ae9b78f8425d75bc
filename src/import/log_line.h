/* One line of a log, split into its numbers and its words. */
#ifndef CX_IMPORT_LOG_LINE_H
#define CX_IMPORT_LOG_LINE_H

#include "import/numbers.h"

/* A line with more numbers than this is no report of a time. */
enum { NUMBERS_MAX = 12 };

struct number {
    struct cell cell;
    const char *name; /* the word before it, or "" */
    const char *next; /* the word after it, such as it/s, or NULL */
    const struct unit *unit;
    bool has_own_unit; /* the unit follows the number, as in "3 ms", and is part of the cell */
    bool is_rate;
    bool is_aside; /* it follows +/- or "eta", and so is neither a time nor a setting */
};

struct line {
    struct number numbers[NUMBERS_MAX];
    size_t count;         /* 0 also where there are too many */
    const char *words;    /* all that is not a number */
    struct cell in_parts; /* a time in two parts, such as "2m 9s"; empty if there is none */
};

/* Reads up to the line's end. A comment has no numbers. */
void split_line(const char *start, struct line *line);

#endif
