/* A remedy is a change of keys that may make a point faster. */
#ifndef CX_RUN_REMEDY_H
#define CX_RUN_REMEDY_H

#include <stdint.h>

#include "model/inspection.h"
#include "model/settings.h"
#include "run/estimate.h"

/* The axis of a tuning run, and its value for a point that is left as it is. */
#define REMEDY_AXIS "remedy"
#define NO_REMEDY "none"

/* What `tune` measured of one. */
struct remedy {
    int64_t point;   /* that it was applied to; for a network, its first layer */
    const char *set; /* KEY=VALUE words */
    struct estimate ratio;
    const char *verdict; /* NULL if it could not run */
    const char *reason;  /* why not */
    bool changes_result;
    /* The distance between the results; for layers, the largest error against the reference. */
    double change;
    /* In a run of its own, after it was chosen. The best of many looks better than it is. */
    bool confirmed;
};

extern const struct field remedy_fields[];

/* Whether each of its words is a change that a script can make. */
bool remedy_is_known(const char *set);
/* The PyTorch lines that make the change for that point. NULL if it is not known, or the point does
 * not run under PyTorch, where the gain could be quite another. */
const char *remedy_code(const char *set, const struct settings *settings,
                        const struct inspection *inspection);
/* Whether it gives up accuracy by its nature. */
bool remedy_is_lossy(const char *set);

#endif
