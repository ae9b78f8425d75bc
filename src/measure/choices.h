/* What a library's heuristic has chosen so far, so that later visits need not ask it again. */
#ifndef CX_MEASURE_CHOICES_H
#define CX_MEASURE_CHOICES_H

#include "model/settings.h"
#include "util/lookup.h"

/* {0} is empty. */
struct choices {
    struct lookup problems;
    const char **texts;
    size_t count;
};

/* NULL if no visit with such layers and library keys has replied with one. */
const char *choices_find(const struct choices *choices, const struct settings *settings);
void choices_note(struct choices *choices, const struct settings *settings, const char *text);
void choices_free(struct choices *choices);

#endif
