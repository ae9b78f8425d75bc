/* Finds the axis along which a run's points are best drawn, and places them on it. */
#ifndef CX_REPORT_FIGURES_SWEEP_H
#define CX_REPORT_FIGURES_SWEEP_H

#include "report/figures/chart.h"

struct sweep {
    int axis;  /* -1 if no axis is numeric enough */
    double *x; /* for each point */
    struct scale scale;
};

void sweep_find(struct sweep *sweep, const struct run *run, const struct analysis *analysis);
/* Gives the chart a copy of the sweep's scale. */
void sweep_apply(const struct sweep *sweep, struct chart *chart);
void sweep_free(struct sweep *sweep);

#endif
