/* The one table of causes. suspicions.c, controls.c and observations.c hold its three columns of
 * code. */
#ifndef CX_EXPLAIN_CAUSES_H
#define CX_EXPLAIN_CAUSES_H

#include "explain/attempt.h"

/* Evidence, and how much it counts for: from 0 to 1. The text, if any, is a clause. */
struct lead {
    double weight;
    const char *text;
};

typedef struct lead suspicion(const struct subject *);
typedef void control_designer(struct attempts *);
typedef struct lead observation(const struct attempts *);

struct cause_row {
    enum cause cause;
    const char *title;
    /* How likely it is, from what the run has shown. At 0 the text rules it out. */
    suspicion *suspect;
    control_designer *design; /* NULL where there is no control */
    /* Where no control has removed it: how much of the difference independent evidence accounts
     * for. */
    observation *observe;
    bool
        measured; /* that evidence gives its size; else it may claim only what other causes leave */
    const char *advice;
};

/* In the order in which observations may claim what is left. */
extern const struct cause_row cause_rows[CAUSE_COUNT - 1];

suspicion suspect_work, suspect_implementation, suspect_subnormals, suspect_cache,
    suspect_page_faults, suspect_idle, suspect_threads, suspect_setup, suspect_reorder,
    suspect_launch, suspect_clocks, suspect_framework;
control_designer control_implementation, control_subnormals, control_cache, control_page_faults,
    control_idle, control_threads, control_setup, control_reorder, control_launch, control_clocks,
    control_framework;
observation observe_work, observe_implementation, observe_subnormals, observe_cache,
    observe_page_faults, observe_idle, observe_threads, observe_setup, observe_reorder,
    observe_launch, observe_clocks, observe_framework;

/* The slow side's operations, or else bytes, over the fast side's. */
double work_ratio(const struct subject *subject, bool of_bytes);
/* Whether a side's timed calls are the first of a new process. */
bool times_a_new_process(const struct subject *subject);

#endif
