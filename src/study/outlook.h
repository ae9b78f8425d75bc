/* What the user is told of a run's length before its budget is spent. */
#ifndef CX_STUDY_OUTLOOK_H
#define CX_STUDY_OUTLOOK_H

#include "run/run.h"

struct outlook {
    double replicate_s;
    double left_s;
    bool too_few;     /* replicates for a verdict */
    const char *text; /* NULL for a run that is over too soon to be worth a word */
};

/* `fewest` replicates are run even beyond the budget, of which `spent_s` are gone. The run has that
 * `share` of the budget that the user gave. */
struct outlook outlook_of(const struct run *run, int64_t fewest, double spent_s, double replicate_s,
                          double budget_s);
/* Whether what was said before has turned out to be misleading. */
bool outlook_corrects(const struct outlook *now, const struct outlook *before);

#endif
