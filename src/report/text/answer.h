/* What a run found, in the few sentences with which every written form begins. */
#ifndef CX_REPORT_TEXT_ANSWER_H
#define CX_REPORT_TEXT_ANSWER_H

#include "analyze/analysis.h"

/* Of each kind of verdict, up to `most` are told. Beyond that they are counted, and only the
 * largest differences are told. */
void answer_describe(const struct run *run, const struct analysis *analysis, size_t most,
                     struct names *sentences);
/* The part of it that `explain` does not say in its own way: what failed, and whether the cases
 * compute the same. */
void answer_add_cautions(const struct run *run, struct names *sentences);

#endif
