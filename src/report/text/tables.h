/* The tables of a run, for any written form. Each begins with a row of headings. */
#ifndef CX_REPORT_TEXT_TABLES_H
#define CX_REPORT_TEXT_TABLES_H

#include "analyze/analysis.h"
#include "report/text/grid.h"
#include "report/text/rows.h"

/* NULL where the points that ran differ in it. */
const char *tables_common_implementation(const struct run *run);
/* The points without times. Back ends that cannot run here are added to `notes`. */
struct grid table_of_points(const struct run *run, struct names *notes);
/* Every point with every figure, or `only` some with the main ones. The footnotes that its verdicts
 * refer to are added to `notes`. */
struct grid table_of_times(const struct run *run, const struct analysis *analysis,
                           const struct rows_shown *only, struct names *notes);
/* A network's layers by their share of its time. */
struct grid table_of_layers(const struct run *run, const struct analysis *analysis,
                            const struct network *network);

#endif
