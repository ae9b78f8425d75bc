/* Anomalies found unaided. Each kind has a file; this is what they share. */
#ifndef CX_ANALYZE_FINDINGS_H
#define CX_ANALYZE_FINDINGS_H

#include "analyze/index.h"
#include "stats/shape.h"
#include "util/lookup.h"

/* Adds the findings, merged over points and ranked, to an analysis that has everything else. */
void findings_search(const struct index *index, struct analysis *analysis);

struct search {
    const struct index *index;
    const struct run *run;
    struct analysis *analysis;
    double points;     /* how many are searched: the more, the stricter each test */
    double least_size; /* a log ratio; a smaller effect is not worth a line */
    struct lookup
        waiting; /* the points with sync = each, by their other axes; filled when needed */
    size_t waiting_scanned;
};

enum { MOST_SHAPES = 3 };

/* One point's samples, as log times. The kinds look at it in turn, and each takes out what it has
 * explained, so that one cause is not reported again under another name. */
struct subject {
    size_t id;
    const struct point *point;
    const struct summary *summary;
    struct entries entries;

    double *profile; /* by position in the visit: the median over visits, each less its own level */
    size_t length;
    struct shape shapes[MOST_SHAPES]; /* what has been taken out of the profile */
    size_t shape_count;
    double *levels; /* each visit's median */
    bool levels_explained, spread_explained, first_explained;
};

void subject_open(struct subject *subject, const struct search *search, size_t point);
void subject_close(struct subject *subject);
/* A sample's log time, less its visit's level and the shapes. */
double subject_residual(const struct subject *subject, size_t visit, size_t sample);
/* Whether the replicates agree that the shape is there. With fewer than three there is none to ask.
 */
bool subject_confirms(const struct search *search, const struct subject *subject,
                      struct shape shape);
void subject_take_out(struct subject *subject, struct shape shape);

/* The chance that one test may have of firing on noise, and the same as a normal deviate that
 * allows for a search over places. */
double search_alpha(const struct search *search);
double search_z(const struct search *search);

struct sighting {
    enum finding_kind kind;
    size_t point;
    double effect;
    double at;  /* NaN for none */
    bool minor; /* worth knowing, but it has not touched the figures */
    bool across_visits;
    size_t neighbour;
    const char *what, *advice;
};

void search_add(struct search *search, struct sighting sighting);
/* "12% slower", "3.1 times as slow", "9% faster" */
const char *search_phrase(double ratio);

void find_timer_resolution(struct search *search, struct subject *subject);
void find_slow_warmup(struct search *search, struct subject *subject, struct shape shape);
void find_step(struct search *search, struct subject *subject, struct shape shape,
               bool across_visits);
void find_drift(struct search *search, struct subject *subject, struct shape shape,
                bool across_visits);
void find_first_call(struct search *search, struct subject *subject);
void find_periodic(struct search *search, struct subject *subject);
void find_modes(struct search *search, struct subject *subject);
void find_outliers(struct search *search, struct subject *subject);
void find_noisy_machine(struct search *search, struct subject *subject);
void find_unsynchronized(struct search *search, struct subject *subject);

void find_after_refresh(struct search *search);
void find_cliffs(struct search *search);
void find_non_additive(struct search *search);
void find_implementation_varies(struct search *search);

/* Whether a shape is the kind that find_slow_warmup reports. */
bool shape_is_warmup(struct shape shape, size_t length);

#endif
