#include "run/explanation.h"

#include <stdlib.h>

const char *const outcome_names[] = {"untried",  "refused", "undecided",
                                     "persists", "shrinks", NULL};

const struct field explanation_fields[] = {
    FIELD(explanation, point, INT),
    FIELD(explanation, baseline, INT),
    FIELD(explanation, finding, TEXT),
    FIELD(explanation, ratio.value, REAL),
    FIELD(explanation, ratio.low, REAL),
    FIELD(explanation, ratio.high, REAL),
    FIELD(explanation, vanished, BOOL),
    FIELD(explanation, headline, TEXT),
    {0},
};

const struct field named_cause_fields[] = {
    FIELD(named_cause, cause, TEXT),
    FIELD(named_cause, share, REAL),
    FIELD(named_cause, text, TEXT),
    FIELD(named_cause, advice, TEXT),
    {0},
};

const struct field unnamed_cause_fields[] = {
    FIELD(unnamed_cause, cause, TEXT),
    FIELD(unnamed_cause, ruled_out, BOOL),
    FIELD(unnamed_cause, reason, TEXT),
    {0},
};

const struct field control_result_fields[] = {
    FIELD(control_result, cause, TEXT),
    FIELD(control_result, set, TEXT),
    FIELD(control_result, ratio.value, REAL),
    FIELD(control_result, ratio.low, REAL),
    FIELD(control_result, ratio.high, REAL),
    FIELD(control_result, uncontrolled.value, REAL),
    FIELD(control_result, uncontrolled.low, REAL),
    FIELD(control_result, uncontrolled.high, REAL),
    FIELD(control_result, share, REAL),
    CHOICE(control_result, outcome, outcome_names),
    FIELD(control_result, directory, TEXT),
    {0},
};

void explanation_free(struct explanation *explanation)
{
    free(explanation->named);
    free(explanation->unnamed);
    free(explanation->controls);
    *explanation = (struct explanation){0};
}
