/* The workers alive at one time: one for each distinct set of process keys, started when first
 * needed. Only one of them ever runs; the others are stopped, since an idle OpenMP pool spins. */
#ifndef CX_RUN_CREW_H
#define CX_RUN_CREW_H

#include "model/visit.h"
#include "run/roster.h"

struct crew {
    const struct roster *roster;
    FILE *chatter;
    int64_t first_cpu;
    double timeout_s;

    struct member *members;
    size_t count;
    size_t running; /* the one that was asked last */
};

/* `*info` is valid until the next call. A refusal is remembered until the crew is dismissed. */
int crew_greet(struct crew *crew, const struct process *process, const struct worker_info **info,
               struct error *err);
int crew_algorithms(struct crew *crew, const struct settings *settings, struct names *algorithms,
                    struct error *err);
/* Starts the worker that a visit with these settings needs, unless it is there. */
int crew_ready(struct crew *crew, const struct settings *settings, struct error *err);
/* How long the worker that was asked last took to start, in seconds. */
double crew_start_time(const struct crew *crew);
/* Fills in what was measured, and `fresh`. The caller frees the visit after a success. */
int crew_visit(struct crew *crew, const struct settings *settings,
               const struct visit_request *request, struct visit *visit, struct error *err);
/* Ends every worker. The crew can be used again, and then starts new ones. */
void crew_dismiss(struct crew *crew);

#endif
