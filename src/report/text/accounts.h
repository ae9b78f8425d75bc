/* Which kernels or operators an explained difference lies in. */
#ifndef CX_REPORT_TEXT_ACCOUNTS_H
#define CX_REPORT_TEXT_ACCOUNTS_H

#include "analyze/analysis.h"
#include "analyze/kernel_gaps.h"

struct account {
    struct kernel_gaps gaps; /* empty where the traces cannot tell; the caller frees its items */
    double seconds;          /* the whole difference */
};

struct account account_of(const struct run *run, const struct analysis *analysis,
                          const struct explanation *explanation);
/* A sentence, or NULL if no kernel has a part worth telling. */
const char *account_describe(const struct account *account);

#endif
