/* From a difference's controls and evidence to the causes that may be named. */
#ifndef CX_EXPLAIN_JUDGE_H
#define CX_EXPLAIN_JUDGE_H

#include "explain/control.h"

/* Whether the causes that could be named by now account for most of the difference. */
bool judge_is_explained(const struct controls *controls);
/* The caller frees what these return. */
struct explanation judge_difference(const struct controls *controls);
/* For a difference that follows from an earlier one, which has the explanation `earlier`. */
struct explanation judge_as_consequence(const struct difference *difference,
                                        const struct explanation *earlier);

#endif
