/* What the analysis makes of a run. Times are in seconds, and NaN is "unknown". */
#ifndef CX_ANALYZE_ANALYSIS_H
#define CX_ANALYZE_ANALYSIS_H

#include "analyze/split.h"
#include "run/run.h"

struct summary {
    size_t samples;
    size_t replicates;
    struct estimate median, mean;
    struct estimate first;      /* each visit's first sample */
    struct estimate first_call; /* plan creation and first execution, in a fresh process */
    struct estimate dispatch;   /* the median of the host's time inside a call on a GPU */
    double dispatch_compared;   /* the same by the run's statistic */
    double sd, min, max, setup;
    double clock_mhz, temperature_c, power_w; /* a GPU's, as medians over the visits */
    size_t outliers;                          /* by both of the next two tests */
    size_t outliers_esd, outliers_tukey;
    /* Of a layer from a file of shapes: its part of its network's time, and its speed over the
     * best. */
    double share, flops_per_second, of_best;
    double usual_low, usual_high; /* a sample outside these is one of the outliers */
};

enum verdict {
    VERDICT_INCONCLUSIVE,
    VERDICT_SAME,
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_INVALID,
    VERDICT_COUNT
};
extern const char *const verdict_names[];

struct comparison {
    struct pair pair;
    struct estimate ratio;
    enum verdict verdict;
    const char *note;         /* a difference between the sides that no axis shows; may be NULL */
    double replicates_needed; /* if inconclusive: about how many would decide it */
    struct split split;
};

/* What a refresh costs the next call, over points that differ in `refresh` alone. */
struct refresh_cost {
    size_t *points;
    size_t point_count;
    struct estimate ratio;
    struct estimate seconds;
    enum verdict verdict;
    struct split split;
    struct estimate *by_age; /* time at each age, relative to the oldest */
    size_t ages;
};

/* The layers of a file of shapes, under one setting of the other axes. */
struct network {
    size_t *points; /* those that were measured, the largest share first */
    size_t point_count;
    size_t listed;                      /* with those that were not */
    double time;                        /* of them all, each as often as it occurs */
    double model_share, gradient_share; /* of those that were measured, as in struct point */
};

struct network_comparison {
    size_t network, baseline;
    size_t layers; /* that both measured, which are all that it covers */
    struct estimate ratio;
    enum verdict verdict;
};

/* How the figures show a finding. */
enum picture {
    PICTURE_NONE,
    PICTURE_POSITION,     /* a mark at the sample `at` */
    PICTURE_PERIOD,       /* the same, saying that it repeats */
    PICTURE_END,          /* a mark at the last sample */
    PICTURE_DISTRIBUTION, /* all the point's samples, without a mark */
};

struct finding {
    const char *kind; /* the name of its file in analyze/findings */
    int rank;         /* the lower, the earlier it is told */
    enum picture picture;
    size_t *points;
    size_t point_count;
    size_t strongest;   /* the point that the members below describe */
    size_t neighbour;   /* of a cliff: the point before it */
    double effect;      /* a ratio */
    double at;          /* a sample's index, or a period; NaN for neither */
    bool across_visits; /* `at` counts all the point's samples in turn, not those of each visit */
    const char *text;
    const char *advice;
    bool minor;
    bool is_of_the_run;      /* and not of a few of its points */
    bool repeats_the_answer; /* as in struct finding_kind */
    bool notable;            /* it bears on the question or on a verdict */
};

struct analysis {
    struct summary *summaries; /* one for each point */
    struct comparison *comparisons;
    size_t comparison_count;
    struct refresh_cost *refresh_costs;
    size_t refresh_cost_count;
    struct network *networks;
    size_t network_count;
    struct network_comparison *network_comparisons;
    size_t network_comparison_count;
    struct finding *findings; /* the most important first */
    size_t finding_count;
    size_t findings_shown; /* the first so many are for people: the notable ones, or else all */
    bool is_verbose;       /* people are also given every reason */
    struct names warnings;
};

/* Slower or faster. */
bool verdict_is_difference(enum verdict verdict);
/* The ratio as a size where the verdict is a difference, and else as a range. */
const char *verdict_ratio_text(enum verdict verdict, struct estimate ratio);
struct summary summary_unknown(void);
struct estimate summary_statistic(const struct summary *summary, enum statistic statistic);
bool summary_is_known(const struct summary *summary);
bool summary_is_outlier(const struct summary *summary, double time);
/* "layout=nhwc", or "the network" where there is no other axis. */
const char *network_label(const struct run *run, const struct network *network);
/* The points with the least and the most time, by the run's statistic. False if none has a time. */
bool analysis_find_extremes(const struct run *run, const struct analysis *analysis, size_t *fastest,
                            size_t *slowest);
/* Whether it only compares two refresh rates, where the cost of a refresh already has a verdict.
 * That cost is measured far more sharply, so such a comparison adds nothing to the answer. */
bool analysis_refresh_covers(const struct run *run, const struct analysis *analysis,
                             const struct comparison *comparison);
void analysis_free(struct analysis *analysis);

#endif
