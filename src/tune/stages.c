#include "tune/stages.h"

#include <math.h>
#include <string.h>

#include "trials/remedies.h"
#include "tune/candidates.h"
#include "util/mem.h"
#include "util/text.h"

/* A remedy is worth making if its ratio is below this. The same gain is asked of one that is added
 * to others. */
static const double WINS_BELOW = 0.98;
/* Intervals that hold for many remedies at once are wide, and the last trial will catch a wrong
 * pick. So a winner's ratio need only be this many half-widths of its interval away from 1. */
static const double PROMISING = 0.6;
/* An interval that reaches below this ratio leaves room for a large gain. */
static const double LARGE_GAIN_LEFT = 0.8;

static void enter(struct target *target, const char *set)
{
    for (size_t i = target->next; i < target->tried_count; i++)
        if (text_equal(target->tried[i].set, set))
            return;
    APPEND(target->tried, target->tried_count, (struct remedy){.set = set});
}

/* These are not screened, and are tried only on top of the winners. A narrower type often gains
 * only in the right layout, and compiling takes too long to be done twice. */
static bool comes_on_top(const char *word)
{
    return text_equal(word, COMPILING) || (remedy_is_lossy(word) && !text_equal(word, "ftz=yes"));
}

void stage_screen(struct target *target)
{
    for (size_t i = 0; i < target->candidates.count; i++)
        if (!comes_on_top(target->candidates.items[i]))
            enter(target, target->candidates.items[i]);
}

static bool wins(const struct remedy *remedy)
{
    return remedy->ratio.value < WINS_BELOW && estimate_clarity(remedy->ratio) >= PROMISING;
}

/* Noise on one side, such as a baseline on busy cores, can hide even a large gain. */
static bool may_still_win(const struct remedy *remedy)
{
    return text_equal(remedy->verdict, "inconclusive") && !wins(remedy) &&
           (remedy->ratio.value < WINS_BELOW || !(remedy->ratio.low > LARGE_GAIN_LEFT));
}

static bool sets_key_of(const char *set, const char *word)
{
    return strstr(set, text_slice(word, strcspn(word, "=") + 1));
}

static bool is_best_of_its_key(const struct target *target, const struct remedy *remedy)
{
    size_t length = strcspn(remedy->set, "=") + 1;

    for (const struct remedy *other = target->tried; other < target->tried + target->next; other++)
        if (strncmp(other->set, remedy->set, length) == 0 && wins(other) &&
            !other->changes_result && other->ratio.value < remedy->ratio.value)
            return false;
    return true;
}

static const char *joined(const char *set, const char *word)
{
    return *set ? text_format("%s %s", set, word) : word;
}

void stage_combine(struct target *target, bool may_compile)
{
    const char *together = "", *best = NULL;
    double least = 1;
    size_t screened = target->next;

    for (const struct remedy *remedy = target->tried; remedy < target->tried + screened; remedy++) {
        if (remedy->changes_result || !wins(remedy) || !is_best_of_its_key(target, remedy))
            continue;
        together = joined(together, remedy->set);
        best = remedy->ratio.value < least ? remedy->set : best;
        least = fmin(least, remedy->ratio.value);
    }
    /* The simplest come first, since a later one must be clearly better to be chosen. */
    if (best) {
        enter(target, best);
        enter(target, together);
    }
    for (size_t i = 0; i < screened; i++)
        if (!target->tried[i].changes_result && may_still_win(&target->tried[i]) &&
            !sets_key_of(together, target->tried[i].set))
            enter(target, joined(together, target->tried[i].set));
    for (size_t i = 0; i < target->candidates.count; i++) {
        const char *word = target->candidates.items[i];

        if (comes_on_top(word) && (may_compile || !text_equal(word, COMPILING)))
            enter(target, joined(together, word));
    }
    for (size_t i = 0; i < screened; i++)
        if (target->tried[i].changes_result && wins(&target->tried[i]))
            enter(target, joined(together, target->tried[i].set));
}

/* Of those in that range that keep the result. A later one replaces an earlier one only if its
 * ratio is below `margin` times the earlier one's. */
static struct remedy best_among(const struct target *target, size_t from, size_t end, double margin)
{
    struct remedy best = {.ratio = estimate_unknown()};

    for (const struct remedy *remedy = target->tried + from; remedy < target->tried + end; remedy++)
        if (remedy->verdict && !remedy->changes_result &&
            !(remedy->ratio.value >= margin * best.ratio.value))
            best = *remedy;
    return best;
}

void stage_confirm(struct target *target)
{
    size_t from = target->latest, end = target->next;
    struct remedy best = best_among(target, from, end, WINS_BELOW);

    /* Where no combination has won, the best of all that were tried gets one more chance. */
    if (!(best.ratio.value < WINS_BELOW))
        best = best_among(target, 0, end, 1);
    if (best.set)
        enter(target, best.set);
    for (size_t i = from; i < end; i++)
        if (target->tried[i].changes_result &&
            target->tried[i].ratio.value < WINS_BELOW * fmin(best.ratio.value, 1))
            enter(target, target->tried[i].set);
}
