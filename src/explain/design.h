/* The experiment file that measures some attempts beside the subject as it is. */
#ifndef CX_EXPLAIN_DESIGN_H
#define CX_EXPLAIN_DESIGN_H

#include "explain/attempt.h"

struct design {
    const struct subject *subject;
    const struct attempt **arms; /* one with no `set` is the uncontrolled one */
    size_t count;
};

/* What one replicate of one round would take, in seconds. */
double design_cost(const struct design *design);
/* With `method->replicates` at auto, the run ends at `budget_s`. */
const char *design_text(const struct design *design, const struct method *method, double budget_s);
/* Where an arm's difference lies in the run that the text gave. */
struct contrast design_contrast(const struct design *design, size_t arm, const struct run *run);

#endif
