/* An explained run's questions and answers, as every written form needs them. */
#ifndef CX_REPORT_TEXT_EXPLANATIONS_H
#define CX_REPORT_TEXT_EXPLANATIONS_H

#include "model/result.h"

/* One question's part of the inquiry. */
struct answer {
    const struct question *question;
    const struct explanation *explanations;
    size_t explanation_count;
    const struct control *controls;
    size_t control_count;
};

/* Moves on to the next question; `answer` starts zeroed. False after the last. */
bool answer_next(const struct inquiry *inquiry, struct answer *answer);
/* Adds the lines below the headline: the causes, what was ruled out, and the advice. With `only`,
 * the other causes are left out. */
void answer_lines(const struct answer *answer, const struct explanation *only, struct names *lines);

/* What an explained run says where it found no difference. */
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
