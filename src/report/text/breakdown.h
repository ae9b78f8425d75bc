/* Breaks an explained difference down by kernel or operator. */
#ifndef CX_REPORT_TEXT_BREAKDOWN_H
#define CX_REPORT_TEXT_BREAKDOWN_H

#include "analyze/analysis.h"
#include "analyze/kernel_gaps.h"

struct breakdown {
    struct kernel_gaps gaps; /* empty where the traces cannot tell; the caller frees its items */
    double seconds;          /* the whole difference */
};

struct breakdown breakdown_of(const struct run *run, const struct analysis *analysis,
                              const struct explanation *explanation);
/* A sentence, or NULL if no kernel has a large enough part. */
const char *breakdown_describe(const struct breakdown *breakdown);

#endif
