/* What `explain` found out about one difference. A cause goes by the name of its file in
 * explain/causes. */
#ifndef CX_RUN_EXPLANATION_H
#define CX_RUN_EXPLANATION_H

#include <stdint.h>

#include "run/estimate.h"

/* Stands in place of a cause where none could be named. */
#define UNEXPLAINED "unexplained"

/* What came of a control, in the order of how much it tells. */
enum outcome {
    OUTCOME_UNTRIED,
    OUTCOME_REFUSED,
    OUTCOME_UNDECIDED,
    OUTCOME_PERSISTS,
    OUTCOME_SHRINKS,
};
extern const char *const outcome_names[];

struct named_cause {
    const char *cause;
    double share; /* NaN for a cause that was observed, not removed */
    const char *text;
    const char *advice;
};

/* A candidate cause that was not named: it was ruled out, or else left open. */
struct unnamed_cause {
    const char *cause;
    bool ruled_out;
    const char *reason; /* a clause */
};

struct control_result {
    const char *cause; /* the one that it tests */
    const char *set;
    struct estimate ratio;
    struct estimate uncontrolled; /* the ratio without the control, in the same rounds */
    double share;
    enum outcome outcome;
    const char *directory; /* of its run, below this run's */
};

struct explanation {
    int64_t point;
    int64_t baseline;    /* NO_POINT for a finding */
    const char *finding; /* its kind; NULL for a comparison */
    struct estimate ratio;
    const char *headline;
    bool vanished; /* it was measured again, and was not there */

    struct named_cause *named; /* the strongest first */
    size_t named_count;
    struct unnamed_cause *unnamed;
    size_t unnamed_count;
    struct control_result *controls;
    size_t control_count;
};

#endif
