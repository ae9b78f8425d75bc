/* A ratio pairs visits that were made side by side. A point that made up a replicate alone would be
 * set against its baseline's visits of an hour ago, and any drift since would pose as a difference.
 * So for each replicate that a point has missed:
 *
 * 1. Its whole group, which is all that comparisons connect it with, makes the replicate again.
 * 2. The new visits replace the group's old ones if a point has gained the replicate and none has
 *    lost it. Otherwise it is the new ones that are set aside.
 * 3. That is stored in one transaction, so a kill leaves either the old replicate or the new. */
#include "study/retry.h"

#include <math.h>

#include "measure/replicate.h"
#include "study/replan.h"
#include "util/clock.h"
#include "util/mem.h"

/* A point's state before the attempt. */
struct point_state {
    enum status status;
    const char *reason;
    int64_t ended_in;
    bool has_visits;
    bool missed_it; /* this replicate is the first that the point missed */
};

struct attempt {
    const struct retry *retry;
    struct run *run;
    const size_t *groups;
    int64_t replicate;
    size_t first_visit; /* the index in run->visits of the attempt's first visit */
    /* These three have an entry for each point. */
    struct point_state *before;
    bool *takes_part, *is_replaced;
};

static void save_states(struct attempt *attempt)
{
    const struct run *run = attempt->run;

    for (const struct visit *visit = run->visits; visit < run->visits + run->visit_count; visit++)
        attempt->before[visit->point].has_visits |= run_counts_visit(run, visit);
    for (size_t i = 0; i < run->point_count; i++) {
        const struct point *point = &run->points[i];
        struct point_state *before = &attempt->before[i];

        before->status = point->status;
        before->reason = point->reason;
        before->ended_in = point->ended_in;
        /* A point that ran before and was then refused is retried too, since the cause may have
         * been temporary, such as a lack of memory. */
        before->missed_it = point->ended_in == attempt->replicate + 1 &&
                            (point_has_failed(point) || before->has_visits);
    }
}

/* Chooses the points that repeat the replicate. One that failed in a later replicate takes part
 * too, or else its old visits would be paired with the others' new ones. */
static void gather_groups(struct attempt *attempt)
{
    struct run *run = attempt->run;
    bool *is_wanted = NEW(bool, run->point_count);

    for (size_t i = 0; i < run->point_count; i++)
        is_wanted[attempt->groups[i]] |= attempt->before[i].missed_it;
    for (size_t i = 0; i < run->point_count; i++) {
        struct point *point = &run->points[i];
        const struct point_state *before = &attempt->before[i];

        attempt->takes_part[i] = is_wanted[attempt->groups[i]] &&
                                 (point_is_live(point) || before->missed_it ||
                                  (before->has_visits && point->ended_in > attempt->replicate + 1));
        if (attempt->takes_part[i])
            point_revive(point, before->has_visits);
    }
    free(is_wanted);
}

static void choose_replaced(struct attempt *attempt)
{
    const struct run *run = attempt->run;
    bool *gains = NEW(bool, run->point_count), *loses = NEW(bool, run->point_count);

    for (size_t i = 0; i < run->point_count; i++) {
        bool succeeded = point_is_live(&run->points[i]),
             had_missed_it = attempt->before[i].missed_it;

        gains[attempt->groups[i]] |= had_missed_it && succeeded;
        loses[attempt->groups[i]] |= attempt->takes_part[i] && !had_missed_it && !succeeded;
    }
    for (size_t i = 0; i < run->point_count; i++)
        attempt->is_replaced[i] = gains[attempt->groups[i]] && !loses[attempt->groups[i]];
    free(gains);
    free(loses);
}

/* Returns whether the point has caught up with the run. Until then it counts as failed. */
static bool settle_point(const struct attempt *attempt, size_t index)
{
    struct point *point = &attempt->run->points[index];
    const struct point_state *before = &attempt->before[index];
    bool has_gained = before->missed_it && attempt->is_replaced[index];

    if (before->missed_it && !point_is_live(point))
        return false;
    if (has_gained && attempt->replicate + 1 == attempt->run->state.finished_replicates)
        return true;
    if (before->status == STATUS_PENDING && attempt->is_replaced[index])
        return false;
    point->status = before->status;
    point->reason = before->reason;
    point->ended_in = before->ended_in + has_gained;
    return false;
}

static void settle(const struct attempt *attempt)
{
    struct run *run = attempt->run;
    bool has_caught_up = false;

    for (size_t i = 0; i < run->visit_count; i++) {
        struct visit *visit = &run->visits[i];
        bool is_old = i < attempt->first_visit;

        if (visit->replicate == attempt->replicate && is_old == attempt->is_replaced[visit->point])
            visit->abandoned = true;
    }
    for (size_t i = 0; i < run->point_count; i++)
        if (attempt->takes_part[i])
            has_caught_up |= settle_point(attempt, i);
    if (has_caught_up)
        attempt->retry->reconsider_ending(attempt->retry->context);
}

static void show_progress(const struct attempt *attempt)
{
    const struct study *study = attempt->retry->study;

    if (study->show)
        study->show(study->context,
                    &(struct progress){
                        .stage = text_format("replicate %d again", (int)attempt->replicate + 1),
                        .fraction = (double)attempt->replicate /
                                    (double)attempt->run->state.finished_replicates,
                        .left_s = NAN});
}

static int make_attempt(struct attempt *attempt, struct error *err)
{
    const struct study *study = attempt->retry->study;
    struct run *run = attempt->run;
    double searched = run->state.searched;
    int64_t start_ns = clock_now_ns();

    show_progress(attempt);
    save_states(attempt);
    gather_groups(attempt);
    int rc = replicate_run(&(struct replicate){.run = run,
                                               .workers = study->workers,
                                               .number = attempt->replicate,
                                               .origin_ns = study->origin_ns,
                                               .only = attempt->takes_part},
                           err);
    /* The budget has paid for this replicate once already, so it is not charged again. */
    run->state.searched = searched + clock_seconds_since(start_ns);
    run->state.elapsed = clock_seconds_since(study->origin_ns);
    if (rc == CX_OK)
        choose_replaced(attempt);
    settle(attempt);
    TRY(rc);
    run_add_notes(run, &study->workers->warnings);
    return store_redo_replicate(attempt->retry->store, run,
                                &(struct redone){.replicate = attempt->replicate,
                                                 .first_visit = attempt->first_visit,
                                                 .took_part = attempt->takes_part,
                                                 .is_replaced = attempt->is_replaced},
                                err);
}

static bool has_point_ending_in(const struct run *run, int64_t replicate)
{
    for (size_t i = 0; i < run->point_count; i++)
        if (!point_is_live(&run->points[i]) && run->points[i].ended_in == replicate + 1)
            return true;
    return false;
}

int retry_run(const struct retry *retry, struct error *err)
{
    struct run *run = retry->study->run;
    size_t *groups = run_groups(run), count = run->point_count;
    int rc = replan_run(retry->study, retry->store, err);

    for (int64_t number = 0; rc == CX_OK && number < run->state.finished_replicates; number++) {
        if (!has_point_ending_in(run, number))
            continue;
        struct attempt attempt = {.retry = retry,
                                  .run = run,
                                  .groups = groups,
                                  .replicate = number,
                                  .first_visit = run->visit_count,
                                  .before = NEW(struct point_state, count),
                                  .takes_part = NEW(bool, count),
                                  .is_replaced = NEW(bool, count)};
        rc = make_attempt(&attempt, err);
        free(attempt.before);
        free(attempt.takes_part);
        free(attempt.is_replaced);
    }
    free(groups);
    return rc;
}
