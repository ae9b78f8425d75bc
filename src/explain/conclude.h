/* From a subject's evidence and controls to the causes that may be named, in words. */
#ifndef CX_EXPLAIN_CONCLUDE_H
#define CX_EXPLAIN_CONCLUDE_H

#include "explain/examine.h"

/* Adds one question, with its explanations and controls. */
void conclude(const struct examination *examination, struct inquiry *inquiry);
/* Adds a question whose answer is that of an earlier one. */
void conclude_as(const struct subject *subject, size_t earlier, struct inquiry *inquiry);

#endif
