#include "explain/attempt.h"

#include <math.h>
#include <string.h>

#include "model/settings_text.h"
#include "util/mem.h"
#include "util/text.h"

/* A processor can take a millisecond to recover from a pause, so a diluted sample lasts several. */
static const double DILUTED_S = 8e-3;
enum {
    LEAST_DILUTION = 8,
    MOST_DILUTION = 200,
    REFRESH_PERIOD = 5,
    REFRESHES = 4,
    TINY_SIZE = 3,
    FIRST_CALL_SAMPLES = 6
};

struct attempt attempt_plain(const struct subject *subject)
{
    struct attempt plain = {.own = settings_copy(subject->own.settings),
                            .other = settings_copy(subject->other.settings),
                            .slowdown = 1,
                            .result = {estimate_unknown(), estimate_unknown(), NAN, NAN}};

    if (subject->kind == CONTRAST_REFRESH) {
        plain.own.refresh = plain.other.refresh = REFRESH_PERIOD;
        plain.own.iterations = plain.other.iterations = REFRESH_PERIOD * REFRESHES + 1;
    } else if (subject->kind == CONTRAST_FIRST) {
        plain.own.iterations = plain.other.iterations = FIRST_CALL_SAMPLES;
    }
    return plain;
}

void attempt_free(struct attempt *attempt)
{
    settings_free(&attempt->own);
    settings_free(&attempt->other);
}

static void apply(struct settings *settings, const char *words)
{
    struct names changes = {0};

    names_split(&changes, words, ' ');
    for (size_t i = 0; i < changes.count; i++) {
        const char *value = strchr(changes.items[i], '=') + 1;
        const char *key = text_slice(changes.items[i], (size_t)(value - 1 - changes.items[i]));

        if (field_find(key_fields(HOME_PROCESS), key))
            field_assign(field_find(key_fields(HOME_PROCESS), key), &settings->process, value);
        else
            field_assign(field_find(key_fields(HOME_SETTINGS), key), settings, value);
        for (size_t layer = 0; text_equal(key, "algorithm") && layer < settings->layer_count;
             layer++)
            settings->layers[layer].algorithm =
                text_equal(value, "heuristic") || text_equal(value, "search") ? NULL
                                                                              : text_intern(value);
    }
    names_free(&changes);
}

/* Adds the keys in which `after` differs from `before`, unless they have no bearing in it. */
static void list_changes(const struct settings *before, const struct settings *after,
                         struct names *changes)
{
    struct facts old = {0}, new = {0};

    settings_as_keys(before, &old);
    settings_as_keys(after, &new);
    for (const struct fact *key = new.items; key < new.items + new.count; key++)
        if (!text_equal(facts_get(&old, key->name), key->value))
            names_include(changes, text_format("%s=%s", key->name, key->value));
    facts_free(&old);
    facts_free(&new);
}

static bool are_identical(const struct settings *a, const struct settings *b)
{
    struct names changes = {0};

    list_changes(a, b, &changes);
    list_changes(b, a, &changes);
    bool identical = !changes.count && settings_layer_lines(a) == settings_layer_lines(b);
    names_free(&changes);
    return identical;
}

static struct attempt *add(struct attempts *attempts, struct attempt attempt, enum purpose purpose,
                           const char *set)
{
    attempt.cause = attempts->cause;
    attempt.purpose = purpose;
    attempt.set = set;
    APPEND(attempts->items, attempts->count, attempt);
    return &attempts->items[attempts->count - 1];
}

enum proposal attempts_propose_each(struct attempts *attempts, const char *own, const char *other)
{
    struct attempt plain = attempt_plain(attempts->subject),
                   changed = attempt_plain(attempts->subject);
    enum proposal proposal = PROPOSAL_ADDED;
    struct names changes = {0};
    struct error ignored;

    apply(&changed.own, own);
    apply(&changed.other, other);
    list_changes(&plain.own, &changed.own, &changes);
    list_changes(&plain.other, &changed.other, &changes);
    if (!changes.count || settings_check(&changed.own, &ignored) != CX_OK ||
        settings_check(&changed.other, &ignored) != CX_OK)
        proposal = PROPOSAL_USELESS;
    else if (attempts->subject->kind == CONTRAST_POINTS &&
             are_identical(&changed.own, &changed.other))
        proposal = PROPOSAL_IDENTICAL;
    if (proposal == PROPOSAL_ADDED)
        add(attempts, changed, PURPOSE_CONTROL, text_join(changes.items, " "));
    else
        attempt_free(&changed);
    attempt_free(&plain);
    names_free(&changes);
    return proposal;
}

enum proposal attempts_propose(struct attempts *attempts, const char *both)
{
    return attempts_propose_each(attempts, both, both);
}

void attempts_propose_dilution(struct attempts *attempts)
{
    const struct side *fast = subject_fast(attempts->subject);
    double sample_s = fast->evidence.time * (double)fast->settings->ops_per_iter;
    int64_t calls = (int64_t)CLAMP(DILUTED_S / sample_s, LEAST_DILUTION, MOST_DILUTION) *
                    fast->settings->ops_per_iter;

    if (attempts_propose(attempts, text_format("ops_per_iter=%lld", (long long)calls)) ==
        PROPOSAL_ADDED)
        attempts->items[attempts->count - 1].purpose = PURPOSE_DILUTE;
}

static void shrink_layers(struct settings *settings, int64_t batch)
{
    for (struct layer *layer = settings->layers; layer < settings->layers + settings->layer_count;
         layer++) {
        layer->input.at[0] = batch;
        layer_operation(layer)->make_tiny(layer);
    }
    apply(settings, "data=normal weights=xavier algorithm=heuristic");
}

void attempts_propose_tiny_layer(struct attempts *attempts)
{
    struct attempt tiny = attempt_plain(attempts->subject);
    /* PyTorch keeps one tiny image away from oneDNN, and the path is to stay the same. */
    int64_t batch = strstr(attempts->subject->own.implementation, "oneDNN") ||
                            strstr(attempts->subject->other.implementation, "oneDNN")
                        ? 2
                        : 1;

    shrink_layers(&tiny.own, batch);
    shrink_layers(&tiny.other, batch);
    add(attempts, tiny, PURPOSE_SHRINK_WORK,
        text_format("input=%s filters=1", dims_text(&tiny.own.layers->input)));
}

void attempts_propose_warm_process(struct attempts *attempts)
{
    add(attempts, attempt_plain(attempts->subject), PURPOSE_CONTROL, "isolate=no")->warm_process =
        true;
}

const struct attempt *attempts_best(const struct attempts *attempts, enum cause cause,
                                    enum purpose purpose)
{
    const struct attempt *best = NULL;

    for (const struct attempt *attempt = attempts->items;
         attempt < attempts->items + attempts->count; attempt++)
        if (attempt->cause == cause && attempt->purpose == purpose &&
            (!best || attempt->result.outcome > best->result.outcome ||
             (attempt->result.outcome == best->result.outcome &&
              attempt->result.share > best->result.share)))
            best = attempt;
    return best;
}
