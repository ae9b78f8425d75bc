/* What differs between two stored runs, between which nothing is paired and the machine has
 * drifted. Times are in seconds. */
#ifndef CX_ANALYZE_BETWEEN_RUNS_H
#define CX_ANALYZE_BETWEEN_RUNS_H

#include "analyze/analysis.h"

struct match {
    size_t old, new;
    double old_time, new_time;
    struct estimate ratio;
    enum verdict verdict;
};

struct change {
    const char *name;
    const char *old, *new; /* NULL where a run lacks it */
};

struct changes {
    const struct run *old, *new;
    enum statistic statistic;
    double drift; /* the ratio between runs that is taken for the machine's own doing */
    struct match *matches;
    size_t match_count;
    size_t *only_old, *only_new; /* points that the other run lacks, or did not measure */
    size_t only_old_count, only_new_count;
    struct change *machine, *settings;
    size_t machine_count, settings_count;
};

/* `changes` has its two runs, and a drift or else NaN. */
void between_runs_compare(struct changes *changes);
void changes_free(struct changes *changes);

#endif
