#include "study/study.h"

#include <math.h>
#include <time.h>

#include "plan/counts.h"
#include "plan/forecast.h"
#include "plan/search.h"
#include "run/replicate.h"
#include "store/directory.h"
#include "store/store.h"
#include "study/resume.h"
#include "study/stopping.h"
#include "util/clock.h"
#include "util/mem.h"
#include "util/path.h"
#include "util/units.h"

/* A budget that the user left alone gives way to these, where workers are slow to start. */
enum { REPLICATES_FOR_A_VERDICT = 6 };

static const double WORTH_ANNOUNCING_S = 5;

struct state {
    struct study *study;
    struct store *store;
    int64_t fewest;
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
    return clock_seconds_since(state->study->origin_ns) - state->study->run->history.searched;
}

static void show_measuring(const struct state *state)
{
    const struct run *run = state->study->run;
    /* By the clock, not by visits: much of a replicate may be its workers' start. */
    double part = fmin(clock_seconds_since(state->replicate_began_ns) / state->replicate_s, 1);
    double done = (double)run->history.finished_replicates + part, so_far = spent(state);
    double planned = (double)(run->method.replicates == COUNT_AUTO ? run->history.last_replicate
                                                                   : run->method.replicates);
    double left_s = planned > 0 ? (planned - done) * state->replicate_s : INFINITY;

    if (run->method.replicates == COUNT_AUTO)
        left_s = fmax(fmin(left_s, run->method.budget - so_far),
                      fmax(1 - part, (double)state->fewest - done) * state->replicate_s);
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

static void show_pilot(void *context, double fraction, double spent_s)
{
    show(context, (struct progress){"pilot", fraction, spent_s / fraction - spent_s});
}

static void announce(const struct state *state)
{
    const struct run *run = state->study->run;
    bool fixed = run->method.replicates != COUNT_AUTO;
    double affordable = floor((run->method.budget - spent(state)) / state->replicate_s);
    double replicates = fixed ? (double)run->method.replicates / (double)MAX(run->history.shards, 1)
                              : fmax(fmax(affordable, (double)state->fewest), 1);
    double total_s =
        fmax(replicates * state->replicate_s, fixed ? 0 : run->method.budget - spent(state));

    if (!state->study->announce || !(total_s >= WORTH_ANNOUNCING_S))
        return;
    state->study->announce(
        state->study->context,
        text_format(
            "this will take %s %s, at about %s for a replicate%s", fixed ? "about" : "up to",
            units_time(total_s), units_time(state->replicate_s),
            fixed || replicates >= REPLICATES_FOR_A_VERDICT - 1 || !run->pair_count
                ? ""
                : text_format("; that is too few for most verdicts, which need budget = %.0fs",
                              ceil(spent(state) + REPLICATES_FOR_A_VERDICT * state->replicate_s))));
}

static int freeze_plan(struct state *state, struct error *err)
{
    struct run *run = state->study->run;
    struct crew *crew = state->study->crew;
    int64_t search_ns = clock_now_ns();
    double budget = run->method.budget;
    int rc = CX_OK;

    show(state, (struct progress){"choosing algorithms", NAN, NAN});
    TRY(search_algorithms(run, crew, err));
    run->history.searched = clock_seconds_since(search_ns);

    show(state, (struct progress){"pilot", NAN, NAN});
    struct cost *costs = NEW(struct cost, run->point_count);
    if (run->history.shard) {
        forecast_replicates(run);
        forecast_costs(run, costs);
        run->method.budget *= (double)run->history.shards;
    } else {
        rc = pilot_run(run, crew, costs, show_pilot, state, err);
    }
    crew_dismiss(crew);
    if (rc == CX_OK)
        state->replicate_s = counts_choose(run, costs);
    if (rc == CX_OK && !run->history.budget_is_set && counts_starting_dominates(run, costs))
        state->fewest = REPLICATES_FOR_A_VERDICT;
    run->method.budget = budget;
    free(costs);
    TRY(rc);
    /* Compared points share the iterations of the largest refresh among them. */
    if (run_planned_samples(run) > SAMPLES_MAX) {
        error_describe(err, (struct where){0},
                       "one replicate would exceed the limit of 100 million samples");
        return error_hinted(err, CX_EINPUT, "set iterations, or a smaller refresh");
    }
    run->history.frozen = true;
    announce(state);
    return store_write_plan(state->store, run, err);
}

static int measure(struct state *state, struct error *err)
{
    struct study *study = state->study;
    struct history *history = &study->run->history;
    int64_t start_ns = clock_now_ns();

    for (int64_t made = 1; history->ending == ENDING_UNFINISHED; made++) {
        state->replicate_began_ns = clock_now_ns();
        show_measuring(state);
        TRY(replicate_run(study->run, study->crew, history->finished_replicates, study->origin_ns,
                          observe, state, err));
        history->finished_replicates++;
        state->replicate_s = clock_seconds_since(start_ns) / (double)made;
        history->ending =
            stopping_decide(study->run, state->fewest, spent(state), state->replicate_s);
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
    run->history.identity = resume_identity(run);
    if (under_results && study->resumes)
        study->directory = directory_newest(path_stem(run->history.path));
    if (!study->directory)
        TRY(directory_create(path_stem(run->history.path), &study->directory, err));
    TRY(store_lock(&state->store, study->directory, err));
    /* Stored before it is frozen too, so that a run killed during a long search still opens. */
    if (study->resumes && path_exists(path_join(study->directory, STORE_FILE)))
        TRY(resume_run(state->store, study->directory, run, err));
    else
        TRY(store_create(state->store, run, err));
    study->stored = true;
    study->origin_ns -= (int64_t)(CLAMP(run->history.elapsed, 0, 1e9) * 1e9);
    state->replicate_s = run->history.elapsed / (double)MAX(run->history.finished_replicates, 1);
    if (!run->history.frozen)
        TRY(freeze_plan(state, err));
    crew_dismiss(study->crew);
    if (under_results && run_count_status(run, STATUS_PENDING) + run_count_status(run, STATUS_OK))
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
