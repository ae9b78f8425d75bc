/* Orders an axis's values by their size, and finds the axis along which a run is best drawn. */
#ifndef CX_REPORT_FIGURES_SWEEP_H
#define CX_REPORT_FIGURES_SWEEP_H

#include "report/figures/chart.h"
#include "util/lookup.h"

struct sweep {
    int axis;           /* -1 if no axis is numeric enough */
    struct tic *values; /* the distinct ones, in ascending order; words such as `never` come last */
    size_t count, numbers;
    struct lookup places;    /* in `values`, by label */
    const struct unit *unit; /* of the largest */
    bool mixes_units;        /* some numbers have a unit and others have none */
    struct scale scale;      /* set by sweep_find */
};

/* The values of all the points. With `analysis`, only those of the points that have a time, and a
 * point that lacks the axis has the value "-". An axis of names has no values, even if
 * some look like numbers. */
struct sweep sweep_of_axis(const struct run *run, const struct analysis *analysis, int axis);
struct sweep sweep_find(const struct run *run, const struct analysis *analysis);
/* Where the point lies on the scale of a sweep that was found. */
double sweep_place(const struct sweep *sweep, const struct point *point);
/* Gives the chart a copy of the sweep's scale. */
void sweep_apply(const struct sweep *sweep, struct chart *chart);
void sweep_free(struct sweep *sweep);

#endif
