/* The experiment file that measures some controls, beside the difference as it was found. */
#ifndef CX_EXPLAIN_CONTROL_FILE_H
#define CX_EXPLAIN_CONTROL_FILE_H

#include "explain/control.h"

struct control_file {
    const struct difference *difference;
    struct control **controls; /* each becomes a case for each side */
    size_t count;
};

/* What one replicate of one round would take, in seconds. */
double control_file_cost(const struct control_file *file);
/* With `method->replicates` at auto, the run ends at `budget_s`. */
const char *control_file_text(const struct control_file *file, const struct method *method,
                              double budget_s);
/* Where the sides of one of its controls lie in the run that the text gave. */
struct contrast control_file_contrast(const struct control_file *file, size_t control,
                                      const struct run *run);

#endif
