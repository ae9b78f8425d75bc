/* What was seen of a point besides its time, and what a control did to a difference. Times are in
 * seconds, and NaN is "unknown". */
#ifndef CX_MODEL_EVIDENCE_H
#define CX_MODEL_EVIDENCE_H

#include "model/run.h"

struct evidence {
    double time;             /* of one operation, by the run's statistic */
    double gap;              /* untimed, before a usual sample */
    double refresh_gap;      /* and before one that follows a refresh */
    double page_faults;      /* for each operation */
    double context_switches; /* for each sample */
    double busy_cores;
    double subnormal_input, subnormal_weights, subnormal_output;
    double planning, converting;
    double clock_mhz;
    /* The slowest third of its visits, over the fastest third. */
    double time_spread, clock_spread;
    /* What measuring it again would cost, besides its operations. */
    double per_process, per_visit;
};

enum contrast_kind {
    CONTRAST_POINTS,  /* a point against the one before it */
    CONTRAST_PARTS,   /* a chain against the sum of the points after it */
    CONTRAST_REFRESH, /* the call after a refresh against the one before */
    CONTRAST_FIRST,   /* a visit's first call against its later ones */
};

/* One difference within a run. */
struct contrast {
    const struct run *run;
    enum contrast_kind kind;
    size_t point;
    bool warm_only; /* leave out rounds in which a process was new */
};

/* One value for each replicate, NaN where it lacks a side. {0} is empty. */
struct readings {
    double *log_ratios;
    double *differences;
    size_t count;
};

struct shrinkage {
    struct estimate uncontrolled, controlled; /* ratios */
    double share;                             /* of the difference in seconds that went away */
    double left_low;                          /* the least of it that may remain */
    enum outcome outcome;
};

#endif
