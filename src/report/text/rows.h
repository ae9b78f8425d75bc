/* Chooses the rows of the short report's table, when there are too many points to show them all. */
#ifndef CX_REPORT_TEXT_ROWS_H
#define CX_REPORT_TEXT_ROWS_H

#include "analyze/analysis.h"

/* About a screen. */
enum { LONGEST_WHOLE_TABLE = 40 };

struct rows_shown {
    size_t *points; /* in the order of the table; the caller frees it */
    size_t count;
};

struct rows_shown rows_that_matter(const struct run *run, const struct analysis *analysis);
/* A sentence on the rows that were left out. NULL if there are none. */
const char *rows_describe_the_rest(const struct run *run, const struct analysis *analysis,
                                   const struct rows_shown *rows);

#endif
