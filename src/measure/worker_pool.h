/* The workers alive at one time: one for each distinct set of process keys and for each case of the
 * user's code, started when first needed. Only one of them ever runs; the others are stopped, since
 * an idle OpenMP pool spins. */
#ifndef CX_MEASURE_WORKER_POOL_H
#define CX_MEASURE_WORKER_POOL_H

#include "measure/choices.h"
#include "measure/templates.h"
#include "model/visit.h"

struct worker_pool {
    const struct worker_registry *registry;
    FILE *chatter;
    int64_t first_cpu;
    double timeout_s;
    /* First calls are the subject, so no worker is forked and every heuristic is asked. */
    bool from_scratch;
    bool has_gradients;      /* some point of the run computes one */
    bool one_case_at_a_time; /* of the user's code, so that no two models share the memory */

    struct names warnings; /* each once, from any worker so far */
    struct names imports;  /* slow ones that the user's code needs, for the templates to load */
    size_t imports_loaded;
    struct templates templates;
    struct choices choices;

    struct worker *workers;
    size_t count;
    size_t running; /* the one that was asked last */

    int pauses_seen;
    /* What pauses cut during the last request for a visit, before it was made whole. Each one's
     * `point` is its place in that request. The caller may take them over. */
    struct visit *cut_visits;
    size_t cut_count;
};

/* `*info` is valid until the next call. A refusal is remembered until the pool is dismissed. */
int worker_pool_greet(struct worker_pool *pool, const struct process *process,
                      const struct worker_info **info, struct error *err);
int worker_pool_algorithms(struct worker_pool *pool, const struct settings *settings,
                           struct names *algorithms, struct error *err);
/* Each runs a case of the user's code untimed, in a process that then ends. What the code prints is
 * passed on here, and not in visits. */
int worker_pool_inspect(struct worker_pool *pool, const struct settings *settings, int64_t seed,
                        struct inspection *inspection, struct error *err);
int worker_pool_census(struct worker_pool *pool, const struct settings *settings, int64_t seed,
                       struct census *census, struct error *err);
/* Starts the worker that a visit with these settings needs, unless it is there. */
int worker_pool_ready(struct worker_pool *pool, const struct settings *settings, struct error *err);
/* Whether the worker that was asked last can make joint visits. */
bool worker_pool_alternates(const struct worker_pool *pool);
/* How long the worker that was asked last took to start, in seconds. */
double worker_pool_start_time(const struct worker_pool *pool);
/* Ends the worker that was asked last, so that the next request for it starts another. */
void worker_pool_restart_last(struct worker_pool *pool);
/* Ends the workers that imported their library themselves and left a template. What they cost says
 * nothing of those that will be forked. */
void worker_pool_dismiss_originals(struct worker_pool *pool);
/* Fills in what was measured, and `fresh`. The caller frees the visit after a success. A visit that
 * a pause cuts is made again, and the clock is turned back to leave it out. */
int worker_pool_visit(struct worker_pool *pool, const struct settings *settings,
                      const struct visit_request *request, struct visit *visit, struct error *err);
/* The same for `count` points of one worker, which take turns. Each has an entry in every list. */
int worker_pool_visit_jointly(struct worker_pool *pool, const struct settings *settings,
                              const struct visit_request *requests, size_t count,
                              struct turns turns, struct visit *visits, struct error *err);
/* Ends every worker. The pool can be used again, and then starts new ones. */
void worker_pool_dismiss(struct worker_pool *pool);
/* Ends the templates too, and frees everything. */
void worker_pool_close(struct worker_pool *pool);

#endif
