#include "run/remedy.h"

const struct field remedy_fields[] = {
    FIELD(remedy, point, INT),
    FIELD(remedy, set, TEXT),
    FIELD(remedy, ratio.value, REAL),
    FIELD(remedy, ratio.low, REAL),
    FIELD(remedy, ratio.high, REAL),
    FIELD(remedy, verdict, TEXT),
    FIELD(remedy, reason, TEXT),
    FIELD(remedy, changes_result, BOOL),
    FIELD(remedy, change, REAL),
    FIELD(remedy, confirmed, BOOL),
    {0},
};
