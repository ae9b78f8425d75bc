/* run.db, the only source of truth about a run. docs/run-format.md describes its tables. */
#ifndef CX_STORE_STORE_H
#define CX_STORE_STORE_H

#include "run/run.h"

enum { STORE_FORMAT = 2, STORE_APPLICATION_ID = 0x63767870 /* "cvxp" */ };
#define STORE_FILE "run.db"

struct store;

/* Claims the directory (claim.h). Call store_create or store_reopen next. The caller closes `*out`,
 * also after a failure. */
int store_open(struct store **out, const char *directory, struct error *err);
/* Stores all that the run has so far. A directory that holds a run already is bad input. */
int store_create(struct store *store, const struct run *run, struct error *err);
/* For adding to a run that store_load has accepted. */
int store_reopen(struct store *store, struct error *err);
/* Writes everything but the visits and the explanations, in place of what was there. */
int store_write_plan(struct store *store, const struct run *run, struct error *err);
/* Each of these is committed when it returns. */
int store_write_state(struct store *store, const struct run *run, struct error *err);
int store_write_point(struct store *store, const struct run *run, size_t point, struct error *err);
int store_write_explanations(struct store *store, const struct run *run, struct error *err);
int store_abandon(struct store *store, int64_t from_replicate, struct error *err);
int store_add_visits(struct store *store, const struct visit *visits, size_t count,
                     struct error *err);

/* Stores, in one transaction, a finished replicate that some points have made again, and the run's
 * state. The visits from `first_visit` on are new. Each list has an entry for every point: one that
 * `took_part` may have changed, and one that `is_replaced` has its earlier visits in that replicate
 * abandoned. */
int store_redo_replicate(struct store *store, const struct run *run, int64_t replicate,
                         size_t first_visit, const bool *took_part, const bool *is_replaced,
                         struct error *err);
void store_close(struct store *store);

/* A file of an older format cannot be added to. This replaces it with `run`, which was loaded from
 * it with its start times, and keeps the old file beside it as `*original`. It does nothing to a
 * file of today's format, and `*original` is then NULL. */
int store_upgrade(const char *directory, const struct run *run, const char **original,
                  struct error *err);

/* `run` starts zeroed, and the caller frees it whatever this returns. The samples' start times
 * double the memory needed, and the analysis does without them. */
int store_load(const char *directory, bool with_starts, struct run *run, struct error *err);

#endif
