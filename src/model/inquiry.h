/* What `explain` asked about a run, the controls that it ran, and the causes that it named. */
#ifndef CX_MODEL_INQUIRY_H
#define CX_MODEL_INQUIRY_H

#include <stdint.h>

#include "model/estimate.h"
#include "model/field.h"

enum cause {
    CAUSE_UNEXPLAINED,
    CAUSE_WORK,
    CAUSE_IMPLEMENTATION,
    CAUSE_SUBNORMALS,
    CAUSE_CACHE,
    CAUSE_PAGE_FAULTS,
    CAUSE_IDLE,
    CAUSE_THREADS,
    CAUSE_SETUP,
    CAUSE_REORDER,
    CAUSE_LAUNCH,
    CAUSE_CLOCKS,
    CAUSE_FRAMEWORK,
    CAUSE_COUNT,
};
extern const char *const cause_names[];

enum outcome {
    OUTCOME_UNTRIED,
    OUTCOME_REFUSED,
    OUTCOME_UNDECIDED,
    OUTCOME_PERSISTS,
    OUTCOME_SHRINKS
};
extern const char *const outcome_names[];

/* One difference. */
struct question {
    int64_t point;
    int64_t baseline;    /* NO_POINT for a finding */
    const char *finding; /* its kind; NULL for a comparison */
    struct estimate ratio;
    bool vanished; /* it was measured again, and was not there */
    const char *headline;
    const char *remarks; /* what was ruled out or left open, one to a line */
};

struct explanation {
    int64_t question;
    enum cause cause;
    double share; /* NaN for a cause that was observed, not removed */
    const char *text;
    const char *advice;
};

struct control {
    int64_t question;
    enum cause cause; /* the one that it tests */
    const char *set;
    struct estimate ratio;
    struct estimate uncontrolled; /* measured beside it */
    double share;
    enum outcome outcome;
    const char *directory; /* of its run, below this run's */
};

/* Each list is in the order of the questions, and a question's strongest cause comes first. */
struct inquiry {
    struct question *questions;
    size_t question_count;
    struct explanation *explanations;
    size_t explanation_count;
    struct control *controls;
    size_t control_count;
};

extern const struct field question_fields[];
extern const struct field explanation_fields[];
extern const struct field control_fields[];

void inquiry_free(struct inquiry *inquiry);

#endif
