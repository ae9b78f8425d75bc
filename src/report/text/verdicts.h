/* A run's verdicts as sentences, for any written form. */
#ifndef CX_REPORT_TEXT_VERDICTS_H
#define CX_REPORT_TEXT_VERDICTS_H

#include "analyze/analysis.h"

/* "Of 12 comparisons: 3 slower, 9 same." */
const char *verdicts_count(const size_t counts[VERDICT_COUNT]);
/* These two have no full stop. */
const char *verdicts_sentence(const char *own, const char *other, struct estimate ratio,
                              enum verdict verdict);
const char *verdicts_on_comparison(const struct run *run, const struct comparison *comparison);
const char *verdicts_on_network_comparison(const struct run *run, const struct analysis *analysis,
                                           const struct network_comparison *comparison);

#endif
