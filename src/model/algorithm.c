#include "model/algorithm.h"

#include <string.h>

#include "util/text.h"

#define LEFT_OPEN "heuristic"

const char *algorithm_of_pass(const char *algorithm, enum direction pass)
{
    struct names pieces = {0};

    if (algorithm && strchr(algorithm, '/'))
        names_split(&pieces, algorithm, '/');
    if (pieces.count == PASS_KINDS)
        algorithm = text_equal(pieces.items[pass], LEFT_OPEN) ? NULL : pieces.items[pass];
    names_free(&pieces);
    return algorithm;
}

bool algorithm_goes_by_pass(const char *algorithm)
{
    return algorithm_of_pass(algorithm, DIRECTION_FORWARD) != algorithm;
}

static const char *joined(const char *const of_pass[PASS_KINDS])
{
    if (text_equal(of_pass[0], of_pass[1]) && text_equal(of_pass[0], of_pass[2]))
        return of_pass[0];
    return text_format("%s/%s/%s", of_pass[0] ? of_pass[0] : LEFT_OPEN,
                       of_pass[1] ? of_pass[1] : LEFT_OPEN, of_pass[2] ? of_pass[2] : LEFT_OPEN);
}

const char *algorithm_of_layer(const struct settings *settings,
                               const char *const of_pass[PASS_KINDS])
{
    return settings->direction == DIRECTION_TRAINING ? joined(of_pass)
                                                     : of_pass[settings->direction];
}

const char *algorithm_with_pass(const char *algorithm, enum direction pass, const char *name)
{
    const char *of_pass[PASS_KINDS];

    for (enum direction each = 0; each < DIRECTION_TRAINING; each++)
        of_pass[each] = each == pass ? name : algorithm_of_pass(algorithm, each);
    return joined(of_pass);
}

bool algorithm_is_offered(const char *algorithm, const struct settings *settings,
                          const struct names *offered)
{
    if (text_find(offered->items, algorithm) >= 0)
        return true;
    for (enum direction pass = 0; pass < DIRECTION_TRAINING; pass++) {
        const char *name = algorithm_of_pass(algorithm, pass);

        if (name && settings->direction == DIRECTION_TRAINING)
            name = algorithm_with_pass(NULL, pass, name);
        if (name && settings_runs(settings, pass) && text_find(offered->items, name) < 0)
            return false;
    }
    return true;
}
