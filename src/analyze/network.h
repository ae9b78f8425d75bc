/* A file of shapes as a whole: where its time goes, and one verdict for all its layers. */
#ifndef CX_ANALYZE_NETWORK_H
#define CX_ANALYZE_NETWORK_H

#include "analyze/index.h"

/* Needs the summaries and the comparisons. */
void network_analyze(const struct index *index, struct analysis *analysis);

#endif
