#include "measure/choices.h"

#include "util/mem.h"

/* The heuristic's choice does not depend on the data or on how calls are timed, so those keys are
 * left out of the problem. */
static const char *problem_of(const struct settings *settings)
{
    struct settings problem = settings_brief(settings), plain = settings_default();

    problem.warmup = 0;
    problem.timer = plain.timer;
    problem.sync = plain.sync;
    problem.flush = plain.flush;
    problem.refresh = plain.refresh;
    problem.data = plain.data;
    problem.weights = plain.weights;
    return settings_identity(&problem);
}

const char *choices_find(const struct choices *choices, const struct settings *settings)
{
    size_t place;

    return choices->count && lookup_find(&choices->problems, problem_of(settings), &place)
               ? choices->texts[place]
               : NULL;
}

void choices_note(struct choices *choices, const struct settings *settings, const char *text)
{
    size_t place = lookup_claim(&choices->problems, problem_of(settings), choices->count);

    if (place == choices->count)
        APPEND(choices->texts, choices->count, text);
    choices->texts[place] = text;
}

void choices_free(struct choices *choices)
{
    lookup_free(&choices->problems);
    free(choices->texts);
    *choices = (struct choices){0};
}
