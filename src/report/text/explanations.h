/* Words the results of `explain`, for the terminal, the pages and the JSON. */
#ifndef CX_REPORT_TEXT_EXPLANATIONS_H
#define CX_REPORT_TEXT_EXPLANATIONS_H

#include "analyze/analysis.h"

/* Adds the lines below the headline: the causes, the kernels, what was ruled out or left open, and
 * the advice. With `only`, the other causes are left out, and every reason is given. */
void explanation_lines(const struct run *run, const struct analysis *analysis,
                       const struct explanation *explanation, const struct named_cause *only,
                       struct names *lines);

/* A comparison or refresh cost in which `explain` found no difference. */
struct absence {
    int64_t point;
    int64_t baseline; /* NO_POINT for the cost of a refresh, and for a chain against its layers */
    double hidden;    /* the largest relative difference that the interval allows */
    const char *text;
};

/* The caller frees. */
size_t absences_find(const struct run *run, const struct analysis *analysis,
                     struct absence **absences);

#endif
