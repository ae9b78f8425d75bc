/* Tests whether a control makes a difference shrink. A contrast says which samples of a run form
 * the two sides of that difference. */
#ifndef CX_ANALYZE_CONTRAST_H
#define CX_ANALYZE_CONTRAST_H

#include "analyze/paired.h"

enum contrast_kind {
    CONTRAST_POINTS,  /* a point against another */
    CONTRAST_PARTS,   /* a chain against the sum of the points after it */
    CONTRAST_REFRESH, /* the call after a refresh against the one before */
    CONTRAST_FIRST,   /* a visit's first call against its later ones */
};

struct contrast {
    const struct run *run;
    enum contrast_kind kind;
    size_t point;
    size_t baseline; /* for CONTRAST_POINTS */
    bool warm_only;  /* leave out rounds in which a process was new */
};

/* A contrast's ratio in each replicate of one or more runs. {0} is empty. */
struct contrast_ratios {
    struct replicate_ratios replicates;
    enum ending ending; /* ENDING_PRECISION if any of the runs ended so */
};

struct shrinkage {
    struct estimate uncontrolled, controlled; /* ratios */
    double share;                             /* of the difference in seconds that went away */
    double left_low;                          /* a lower bound on the share that remains */
    enum outcome outcome;
};

/* Appends the ratio of each finished replicate, numbered after those already in `into`. */
void contrast_collect(const struct contrast *contrast, struct contrast_ratios *into);
/* The interval misses with probability `alpha`. */
struct estimate contrast_ratio(const struct contrast_ratios *ratios, double alpha);
/* `sign` is the sign of the original log ratio. Set `paired` if both come from one run, so that
 * they can be compared replicate by replicate. */
struct shrinkage contrast_judge(const struct contrast_ratios *uncontrolled,
                                const struct contrast_ratios *controlled, bool paired, double sign,
                                double alpha);

#endif
