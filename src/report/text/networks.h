/* Sentences about a network, which is the layers of a file of shapes taken together. */
#ifndef CX_REPORT_TEXT_NETWORKS_H
#define CX_REPORT_TEXT_NETWORKS_H

#include "analyze/analysis.h"
#include "model/census.h"

/* The total of its layers' times, and the back end that it describes. */
const char *networks_on_total(const struct run *run, const struct network *network);
/* What the run's totals leave out. NULL if it has none. */
const char *networks_on_the_rest(const struct run *run, const struct analysis *analysis);
const char *networks_on_census(const char *call, const struct census *census);
/* The back ends of its layers, between commas. */
const char *networks_backend(const struct run *run, const struct network *network);

#endif
