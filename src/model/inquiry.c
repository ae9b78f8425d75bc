#include "model/inquiry.h"

#include <stdlib.h>

const char *const cause_names[] = {
    "unexplained", "work",  "implementation", "subnormals", "cache",  "page_faults", "idle",
    "threads",     "setup", "reorder",        "launch",     "clocks", "framework",   NULL};
const char *const outcome_names[] = {"untried",  "refused", "undecided",
                                     "persists", "shrinks", NULL};

const struct field question_fields[] = {
    FIELD(question, point, INT),      FIELD(question, baseline, INT),
    FIELD(question, finding, TEXT),   FIELD(question, ratio.value, REAL),
    FIELD(question, ratio.low, REAL), FIELD(question, ratio.high, REAL),
    FIELD(question, vanished, BOOL),  FIELD(question, headline, TEXT),
    FIELD(question, remarks, TEXT),   {0},
};

const struct field explanation_fields[] = {
    FIELD(explanation, question, INT), CHOICE(explanation, cause, cause_names),
    FIELD(explanation, share, REAL),   FIELD(explanation, text, TEXT),
    FIELD(explanation, advice, TEXT),  {0},
};

const struct field control_fields[] = {
    FIELD(control, question, INT),
    CHOICE(control, cause, cause_names),
    FIELD(control, set, TEXT),
    FIELD(control, ratio.value, REAL),
    FIELD(control, ratio.low, REAL),
    FIELD(control, ratio.high, REAL),
    FIELD(control, uncontrolled.value, REAL),
    FIELD(control, uncontrolled.low, REAL),
    FIELD(control, uncontrolled.high, REAL),
    FIELD(control, share, REAL),
    CHOICE(control, outcome, outcome_names),
    FIELD(control, directory, TEXT),
    {0},
};

void inquiry_free(struct inquiry *inquiry)
{
    free(inquiry->questions);
    free(inquiry->explanations);
    free(inquiry->controls);
    *inquiry = (struct inquiry){0};
}
