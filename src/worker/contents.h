/* What each operand of a visit holds, at its start and after each refresh. */
#ifndef CX_WORKER_CONTENTS_H
#define CX_WORKER_CONTENTS_H

#include "worker/fill.h"
#include "worker/problem.h"

struct contents {
    const struct problem *problem;
    uint64_t seed;
    float *data_file;
    float *weights_file;
};

/* Reads any .npy files. The caller closes `contents`, also after a failure. */
int contents_open(struct contents *contents, const struct problem *problem, uint64_t seed,
                  struct error *err);
void contents_close(struct contents *contents);
/* `generation` counts the refreshes so far. */
struct fill contents_fill(const struct contents *contents, size_t index, uint64_t generation);

#endif
