/* Takes a surveyed run through its search, its pilot and its replicates, storing as it goes. */
#ifndef CX_STUDY_STUDY_H
#define CX_STUDY_STUDY_H

#include "measure/worker_pool.h"
#include "run/run.h"

struct progress {
    const char *stage;
    double fraction; /* NaN where it is not known */
    double left_s;   /* at most; the precision may be met sooner */
};

struct study {
    struct run *run;
    struct worker_pool *workers;
    const char *directory; /* NULL: a new one under results/, which is then written here */
    int64_t origin_ns;     /* when the budget began */
    /* Called only while nothing is being timed. May be NULL. */
    void (*show)(void *context, const struct progress *);
    void *context;
    bool resumes; /* goes on with the run that is there, if there is one */
    /* Told how long the run will take, and again if that proves far off. May be NULL. */
    void (*announce)(void *context, bool is_warning, const char *text);
    const char *label;  /* goes in front of each stage; may be NULL */
    bool skips_tracing; /* which starts every worker once more on a GPU */
    /* With this the run ends as soon as it has an answer. It is told whether its budget has passed,
     * and may go on beyond that until `longest_s`. */
    bool (*is_answered)(const struct run *, bool is_overdue);
    double longest_s;
    int64_t fewest; /* replicates that it makes whatever its budget is */
    bool stored;    /* set once the directory holds this run */
};

/* A point's failure is in its status, not in the result. After an interruption the run holds what
 * was finished. */
int study_run(struct study *study, struct error *err);

/* Stores a run that is already whole. `*directory` is as in struct study. */
int study_store_finished(struct run *run, const char **directory, struct error *err);
/* Now, in UTC. */
const char *study_timestamp(void);

/* Runs each live point once against the reference, and marks it. With `save_directory` its tensors
 * are written there. */
int study_verify(struct run *run, struct worker_pool *workers, const char *save_directory,
                 struct error *err);

#endif
