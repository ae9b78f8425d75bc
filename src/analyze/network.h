/* Treats a file of shapes as one network: each layer's share of the time, and one verdict. */
#ifndef CX_ANALYZE_NETWORK_H
#define CX_ANALYZE_NETWORK_H

#include "analyze/index.h"

/* Needs the summaries and the comparisons. */
void network_analyze(const struct index *index, struct analysis *analysis);

#endif
