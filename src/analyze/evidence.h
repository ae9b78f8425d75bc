/* Each point's evidence, from figures that its visits took outside the timed intervals. */
#ifndef CX_ANALYZE_EVIDENCE_H
#define CX_ANALYZE_EVIDENCE_H

#include "model/evidence.h"

/* One for each point. The run needs its samples' start times. The caller frees. */
struct evidence *evidence_gather(const struct run *run);

#endif
