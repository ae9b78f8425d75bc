/* Remembers which engine a library's heuristic chose for each problem, so that later visits can
 * name that engine and skip the slow heuristic. */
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

/* NULL if no earlier visit with the same layers and library keys reported a choice. */
const char *choices_find(const struct choices *choices, const struct settings *settings);
void choices_note(struct choices *choices, const struct settings *settings, const char *text);
void choices_free(struct choices *choices);

#endif
