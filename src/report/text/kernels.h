/* A view of kernels, in words and as a table. */
#ifndef CX_REPORT_TEXT_KERNELS_H
#define CX_REPORT_TEXT_KERNELS_H

#include "report/kernel_views.h"
#include "report/text/grid.h"

/* A note on how the times in these tables were measured. */
extern const char KERNELS_NOTE[];

const char *kernels_describe(const struct run *run, const struct kernel_view *view,
                             bool with_verdict);
struct grid kernels_table(const struct run *run, const struct kernel_view *view);

#endif
