/* The tables of a run, for any written form. Each begins with a row of headings. */
#ifndef CX_REPORT_TEXT_TABLES_H
#define CX_REPORT_TEXT_TABLES_H

#include "analyze/analysis.h"
#include "report/text/grid.h"
#include "report/text/rows.h"

/* The implementation that all points ran, or NULL if they ran different ones. */
const char *tables_common_implementation(const struct run *run);
/* The points without times. Back ends that cannot run here are added to `notes`. */
struct grid table_of_points(const struct run *run, struct names *notes);
/* All points with all their figures, or the rows in `only` with the main ones. Footnotes to the
 * verdicts are added to `notes`. */
struct grid table_of_times(const struct run *run, const struct analysis *analysis,
                           const struct rows_shown *only, struct names *notes);
/* A network's layers by their share of its time. */
struct grid table_of_layers(const struct run *run, const struct analysis *analysis,
                            const struct network *network);

#endif
