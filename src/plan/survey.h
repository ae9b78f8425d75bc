/* From an experiment file to points that name real back ends, and the pairs to compare. The workers
 * are asked what they can do, but nothing is timed. */
#ifndef CX_PLAN_SURVEY_H
#define CX_PLAN_SURVEY_H

#include "measure/worker_pool.h"
#include "run/run.h"

struct survey_request {
    const char *path;              /* of an experiment, or of the registry's code itself */
    const struct names *overrides; /* KEY=VALUE */
    bool
        keep_absent; /* a back end that does not start leaves its points pending, with the reason */
    enum {
        INSPECT_ALL,
        INSPECT_TO_LOCATE,
        INSPECT_NONE
    } inspects; /* the cases of the user's code */
    /* Where the experiment leaves it open, run as a PyTorch script would: under PyTorch if there is
     * one, and the user's code on all threads. */
    bool as_in_a_script;
};

/* `run` starts zeroed. Anything the user should know is added to `notes`. */
int survey_experiment(const struct survey_request *request, struct worker_pool *workers,
                      struct run *run, struct names *notes, struct error *err);

/* The same for a run whose points were made from those of a surveyed one, and are paired already.
 */
int survey_points(struct worker_pool *workers, struct run *run, struct error *err);

/* Greets the back end and runs a tiny convolution on it, with its output checked. */
int survey_probe(struct worker_pool *workers, const char *backend, const struct worker_info **info,
                 struct error *err);

#endif
