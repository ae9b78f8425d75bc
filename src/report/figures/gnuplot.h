/* Draws charts by running gnuplot. */
#ifndef CX_REPORT_FIGURES_GNUPLOT_H
#define CX_REPORT_FIGURES_GNUPLOT_H

#include "report/figures/chart.h"

/* Runs only the scripts that it has just written, never ones that it finds there. Without gnuplot
 * they are still written, and the result is CX_EUNSUPPORTED. */
int gnuplot_draw(const struct charts *charts, const char *directory, struct error *err);
/* NULL if gnuplot is missing or broken. */
const char *gnuplot_version(void);

#endif
