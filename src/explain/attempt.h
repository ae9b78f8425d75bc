/* A subject's two sides under one change, and what came of measuring them. */
#ifndef CX_EXPLAIN_ATTEMPT_H
#define CX_EXPLAIN_ATTEMPT_H

#include "explain/subject.h"
#include "study/trial.h"

/* A control is meant to take a cause away. A witness stands in where that would make the sides
 * identical: it shows what kind of cost the difference is. */
enum purpose { PURPOSE_CONTROL, PURPOSE_DILUTE, PURPOSE_SHRINK_WORK };

struct attempt {
    enum cause cause;
    enum purpose purpose;
    struct settings own, other;
    const char *set;   /* the change, as "flush=all" */
    bool warm_process; /* the change is that no process is new */
    double slowdown;   /* that the change is expected to bring */

    struct shrinkage result;
    const char *reason; /* why it was refused */
    const char *folder;
};

struct attempts {
    const struct subject *subject;
    const struct study *study;
    enum cause cause; /* the one for which attempts are being proposed */
    struct attempt *items;
    size_t count;
};

enum proposal { PROPOSAL_ADDED, PROPOSAL_IDENTICAL, PROPOSAL_USELESS };

/* Each side takes its KEY=VALUE words. It is useless if nothing changes or a side is impossible. */
enum proposal attempts_propose_each(struct attempts *attempts, const char *own, const char *other);
enum proposal attempts_propose(struct attempts *attempts, const char *both);
/* Several operations in each sample, so that only the first pays for what came before the sample.
 */
void attempts_propose_dilution(struct attempts *attempts);
/* A layer with next to no work, which leaves only what every call costs. */
void attempts_propose_tiny_layer(struct attempts *attempts);
void attempts_propose_warm_process(struct attempts *attempts);

/* The cause's attempt with this purpose and the largest share among those of the best outcome. */
const struct attempt *attempts_best(const struct attempts *attempts, enum cause cause,
                                    enum purpose purpose);
/* The subject as it is, with counts fit for measuring it again. The caller frees it. */
struct attempt attempt_plain(const struct subject *subject);
void attempt_free(struct attempt *attempt);

#endif
