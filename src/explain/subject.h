/* A difference to explain, with what is known about its two sides. */
#ifndef CX_EXPLAIN_SUBJECT_H
#define CX_EXPLAIN_SUBJECT_H

#include "model/observations.h"
#include "model/result.h"
#include "study/trial.h"

struct side {
    const char *label;
    const struct settings *settings;
    struct observations evidence;
    const char *implementation;
    const char *library; /* its name and version */
    bool torch, gpu;
};

/* A difference within one point has that point on both sides. */
struct subject {
    enum contrast_kind kind;
    bool spread; /* between one point's visits, which can only be observed */
    struct question question;
    struct side own, other;
    enum statistic statistic;
    bool isolated;
    double difference; /* in seconds, without its sign */
    size_t echoes;     /* the earlier subject that this one repeats, plus one; else 0 */
};

/* The differences in a run, those first that matter most. The caller frees. */
size_t subjects_find(const struct run *run, const struct analysis *analysis,
                     struct subject **subjects);

const struct side *subject_slow(const struct subject *subject);
const struct side *subject_fast(const struct subject *subject);
/* The log of how many times as long the slow side takes. */
double subject_size(const struct subject *subject);

#endif
