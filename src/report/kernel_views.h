/* A view is a table of the kernels of a few points, side by side. The terminal, the pages and the
 * figures all show the same views. */
#ifndef CX_REPORT_KERNEL_VIEWS_H
#define CX_REPORT_KERNEL_VIEWS_H

#include "analyze/analysis.h"

enum { VIEW_SIDES = 4, VIEW_ROWS = 8, MOST_VIEWS = 3 };

/* The kernels of one name. A side that does not run them has 0 calls. */
struct kernel_row {
    const char *name;
    const char *role; /* NULL for the last row, where that sums up the rest */
    int64_t calls[VIEW_SIDES];
    double seconds[VIEW_SIDES];
};

struct kernel_view {
    const struct comparison *comparison; /* NULL where the sides are not compared */
    size_t points[VIEW_SIDES];           /* a baseline comes first */
    size_t side_count;
    struct kernel_row rows[VIEW_ROWS]; /* the slowest first; none where the kernels are unknown */
    size_t row_count;
};

/* Makes views of the largest differences on which the kernels shed light. If there are none, makes
 * one view of points that run different kernels. Returns the number of views. */
size_t kernel_views_find(const struct run *run, const struct analysis *analysis,
                         struct kernel_view views[MOST_VIEWS]);
/* The time of all that side's kernels. */
double kernel_view_total(const struct kernel_view *view, size_t side);

#endif
