/* The usual remedies that apply to a point. */
#ifndef CX_TUNE_CANDIDATES_H
#define CX_TUNE_CANDIDATES_H

#include "run/run.h"

#define COMPILING "mode=compile"

/* Adds a KEY=VALUE word for each of them, unless `words` has it already. `cores` is the number that
 * threads = all stands for. */
void candidates_list(const struct point *point, int64_t cores, struct names *words);

#endif
