#include "study/study.h"

#include <math.h>
#include <time.h>

#include "plan/counts.h"
#include "plan/search.h"
#include "run/replicate.h"
#include "store/directory.h"
#include "store/store.h"
#include "study/stopping.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/path.h"

/* A budget that the user left alone gives way to these, where workers are slow to start. */
enum { REPLICATES_FOR_A_VERDICT = 6 };

struct state {
    struct study *study;
    struct store *store;
    struct stopping stopping;
    double search_s;    /* outside the budget */
    double replicate_s; /* the pilot's guess, then the mean so far */
    int64_t replicate_began_ns;
};

static void show(const struct state *state, struct progress progress)
{
    progress.stage =
        text_format("%s%s", state->study->label ? state->study->label : "", progress.stage);
    if (state->study->show)
        state->study->show(state->study->context, &progress);
}

static double spent(const struct state *state)
{
    return clock_seconds_since(state->study->origin_ns) - state->search_s;
}

static void show_measuring(const struct state *state)
{
    const struct run *run = state->study->run;
    /* By the clock, not by visits: much of a replicate may be its workers' start. */
    double part = fmin(clock_seconds_since(state->replicate_began_ns) / state->replicate_s, 1);
    double done = (double)run->history.finished_replicates + part, so_far = spent(state);
    double planned = (double)(run->method.replicates == COUNT_AUTO ? state->stopping.last_replicate
                                                                   : run->method.replicates);
    double left_s = planned > 0 ? (planned - done) * state->replicate_s : INFINITY;

    if (run->method.replicates == COUNT_AUTO)
        left_s = fmax(fmin(left_s, run->method.budget - so_far),
                      fmax(1 - part, (double)state->stopping.fewest - done) * state->replicate_s);
    show(state,
         (struct progress){text_format("replicate %d", (int)run->history.finished_replicates + 1),
                           so_far / (so_far + left_s), left_s});
}

static int observe(void *context, size_t point, bool changed, const struct visit *visit,
                   struct error *err)
{
    struct state *state = context;

    if (changed)
        TRY(store_write_point(state->store, state->study->run, point, err));
    if (visit)
        TRY(store_add_visits(state->store, visit, 1, err));
    show_measuring(state);
    return CX_OK;
}

static int freeze_plan(struct state *state, struct error *err)
{
    struct run *run = state->study->run;
    struct crew *crew = state->study->crew;
    int64_t search_ns = clock_now_ns();

    show(state, (struct progress){"choosing algorithms", NAN, NAN});
    TRY(search_algorithms(run, crew, err));
    state->search_s = clock_seconds_since(search_ns);

    show(state, (struct progress){"pilot", NAN, NAN});
    struct cost *costs = NEW(struct cost, run->point_count);
    int rc = pilot_run(run, crew, costs, err);
    crew_dismiss(crew);
    if (rc == CX_OK)
        state->replicate_s = counts_choose(run, costs);
    if (rc == CX_OK && !run->history.budget_is_set && counts_starting_dominates(run, costs))
        state->stopping.fewest = REPLICATES_FOR_A_VERDICT;
    free(costs);
    return rc == CX_OK ? store_write_plan(state->store, run, err) : rc;
}

static int measure(struct state *state, struct error *err)
{
    struct study *study = state->study;
    struct history *history = &study->run->history;
    int64_t start_ns = clock_now_ns();

    while (history->ending == ENDING_UNFINISHED) {
        state->replicate_began_ns = clock_now_ns();
        show_measuring(state);
        TRY(replicate_run(study->run, study->crew, history->finished_replicates, study->origin_ns,
                          observe, state, err));
        history->finished_replicates++;
        state->replicate_s = clock_seconds_since(start_ns) / (double)history->finished_replicates;
        history->ending =
            stopping_decide(&state->stopping, study->run, spent(state), state->replicate_s);
        history->elapsed = clock_seconds_since(study->origin_ns);
        TRY(store_write_history(state->store, history, err));
    }
    return CX_OK;
}

const char *study_timestamp(void)
{
    time_t now = time(NULL);
    char text[32];

    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    return text_intern(text);
}

static int conduct(struct state *state, struct error *err)
{
    struct study *study = state->study;
    struct run *run = study->run;
    bool under_results = !study->directory;

    run->history.started = study_timestamp();
    run->history.first_cpu = study->crew->first_cpu;
    if (under_results)
        TRY(directory_create(path_stem(run->history.path), &study->directory, err));
    TRY(store_create(&state->store, study->directory, err));
    /* Stored before it is frozen too, so that a run killed during a long search still opens. */
    TRY(store_write_plan(state->store, run, err));
    study->stored = true;
    TRY(freeze_plan(state, err));
    if (under_results && run_count_status(run, STATUS_PENDING))
        directory_mark_latest(study->directory);
    return measure(state, err);
}

int study_run(struct study *study, struct error *err)
{
    struct state state = {.study = study};
    int rc = conduct(&state, err);

    store_close(state.store);
    return rc;
}
