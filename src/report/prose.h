/* The sentences about a run, for any written form. */
#ifndef CX_REPORT_PROSE_H
#define CX_REPORT_PROSE_H

#include "model/result.h"

/* The platform and the settings in force, each line under its label. A label may repeat. */
void prose_settings(const struct run *run, struct facts *lines);
/* What the intervals rest on, and how long an open verdict would take. */
void prose_basis(const struct run *run, const struct analysis *analysis, struct names *paragraphs);
/* The verdicts in words: their counts, the largest differences, and any cost of a refresh. */
void prose_verdicts(const struct run *run, const struct analysis *analysis,
                    struct names *sentences);
const char *prose_network(const struct run *run, const struct network *network);
const char *prose_network_comparison(const struct run *run, const struct analysis *analysis,
                                     const struct network_comparison *comparison);

#endif
