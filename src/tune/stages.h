/* Which remedies each of the three trials gets, given what the trials before it have shown. */
#ifndef CX_TUNE_STAGES_H
#define CX_TUNE_STAGES_H

#include "run/run.h"

/* What is tuned as one: a point, or all the layers of a network. */
struct target {
    size_t *points; /* in the experiment */
    size_t point_count;
    struct names candidates; /* a KEY=VALUE word for each remedy that suits any of its points */
    /* An entry for each time that a remedy was put into a trial, in order. Those from `latest` on
     * were in the last trial, and those from `next` on are for the coming one. */
    struct remedy *tried;
    size_t tried_count, latest, next;
};

/* Each remedy by itself, except those that only make sense on top of the others. */
void stage_screen(struct target *target);
/* The winners together; and on top of them, compiling and the remedies that give up accuracy. */
void stage_combine(struct target *target, bool may_compile);
/* The best that keeps the result, and those that change the result and are better still. */
void stage_confirm(struct target *target);

#endif
