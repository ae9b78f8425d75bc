/* What differs between two stored runs. Times are in seconds. */
#ifndef CX_MODEL_CHANGES_H
#define CX_MODEL_CHANGES_H

#include "model/result.h"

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

void changes_free(struct changes *changes);

#endif
