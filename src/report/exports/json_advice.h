/* The parts of the JSON that `explain` and `tune` add. Scripts depend on every name here. */
#ifndef CX_REPORT_EXPORTS_JSON_ADVICE_H
#define CX_REPORT_EXPORTS_JSON_ADVICE_H

#include <jansson.h>

#include "analyze/analysis.h"

void json_add_explanations(json_t *root, const struct run *run, const struct analysis *analysis);
void json_add_remedies(json_t *root, const struct run *run);

#endif
