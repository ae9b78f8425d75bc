#include "explain/conclude.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "explain/causes.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* Evidence that accounts for less names no cause. */
static const double LEAST_OBSERVED = 0.25;
/* Leaving the framework also removes whatever it did wrong, and that has the more useful name. */
static const double FRAMEWORK_DISCOUNT = 0.8;

struct judgement {
    const struct cause_row *row;
    struct lead suspicion;
    double strength; /* 0 unless it is named */
    double share;
    const char *text;
};

static const char *sentence(const char *clause)
{
    return clause ? text_format(" %c%s.", toupper((unsigned char)*clause), clause + 1) : "";
}

/* A sweep of the caches takes long, so it is not credited with what a mere wait achieves too. */
static double share_of_waiting(const struct attempts *attempts, const struct attempt *control)
{
    const struct attempt *waiting = attempts_best(attempts, CAUSE_IDLE, PURPOSE_CONTROL);
    bool confounded = control->cause == CAUSE_CACHE && control->own.flush == FLUSH_ALL && waiting &&
                      waiting->own.idle == waiting->other.idle &&
                      waiting->result.outcome == OUTCOME_SHRINKS;

    return confounded ? waiting->result.share : 0;
}

static void judge_by_control(const struct attempts *attempts, struct judgement *judgement)
{
    const struct attempt *control = attempts_best(attempts, judgement->row->cause, PURPOSE_CONTROL);

    if (!control || control->result.outcome != OUTCOME_SHRINKS)
        return;
    double credit = control->result.share - share_of_waiting(attempts, control);
    if (credit < control->result.share && credit < LEAST_OBSERVED)
        return;
    judgement->share = control->result.share;
    judgement->strength = credit * (control->cause == CAUSE_FRAMEWORK ? FRAMEWORK_DISCOUNT : 1);
    judgement->text = text_format(
        "Cause: %s. With %s the ratio goes from %s to %s, and %.0f%% of the difference is gone.%s",
        judgement->row->title, control->set,
        estimate_as_ratio((struct estimate){control->result.uncontrolled.value, NAN, NAN}),
        estimate_as_ratio(control->result.controlled), 100 * judgement->share,
        /* A clause may begin with a label, whose letters must stay as they are. */
        control->cause == CAUSE_IDLE && judgement->suspicion.text
            ? text_format(" Here %s.", judgement->suspicion.text)
            : sentence(judgement->suspicion.text));
}

static void judge_by_observation(const struct attempts *attempts, struct judgement *judgement,
                                 double unclaimed)
{
    struct lead seen = judgement->row->observe(attempts);
    double strength = fmin(seen.weight, judgement->row->measured ? 1 : unclaimed);

    if (!(seen.weight >= LEAST_OBSERVED) || strength < LEAST_OBSERVED)
        return;
    judgement->strength = strength;
    judgement->text =
        text_format("Cause, observed rather than removed: %s.%s%s", judgement->row->title,
                    judgement->row->cause == CAUSE_IDLE ? "" : sentence(judgement->suspicion.text),
                    sentence(seen.text));
}

static void judge(const struct examination *examination, struct judgement *judgements)
{
    const struct attempts *attempts = &examination->attempts;
    double unclaimed = 1;

    for (size_t i = 0; i < COUNT_OF(cause_rows); i++) {
        bool applies = !attempts->subject->spread || cause_rows[i].cause == CAUSE_CLOCKS;

        judgements[i] = (struct judgement){
            &cause_rows[i], applies ? cause_rows[i].suspect(attempts->subject) : (struct lead){0},
            .share = NAN};
        if (!examination->vanished)
            judge_by_control(attempts, &judgements[i]);
        unclaimed -= judgements[i].strength;
    }
    for (size_t i = 0; i < COUNT_OF(cause_rows) && !examination->vanished; i++) {
        if (judgements[i].strength == 0 && judgements[i].suspicion.weight > 0) {
            judge_by_observation(attempts, &judgements[i], unclaimed);
            unclaimed -= judgements[i].strength;
        }
    }
}

static const struct attempt *most_telling(const struct attempts *attempts, enum cause cause)
{
    const struct attempt *attempt = NULL;

    for (enum purpose purpose = PURPOSE_CONTROL; !attempt && purpose <= PURPOSE_SHRINK_WORK;
         purpose++)
        attempt = attempts_best(attempts, cause, purpose);
    return attempt;
}

/* Why a cause was not named. `*settled` says whether that rules it out. NULL if it never applied.
 */
static const char *excuse(const struct attempts *attempts, const struct judgement *judgement,
                          bool *settled)
{
    const struct attempt *attempt = most_telling(attempts, judgement->row->cause);

    *settled = judgement->suspicion.weight == 0;
    if (*settled || !attempt)
        return judgement->suspicion.text;
    if (attempt->result.outcome == OUTCOME_UNTRIED)
        return text_format("no time was left for %s", attempt->set);
    if (attempt->result.outcome == OUTCOME_REFUSED)
        return text_format("%s cannot run: %s", attempt->set, attempt->reason);
    if (attempt->result.outcome == OUTCOME_SHRINKS && share_of_waiting(attempts, attempt) > 0)
        return text_format("%s does no more than a wait as long", attempt->set);
    /* A cause with a witness besides its control has more forms than that control can rule out. */
    *settled = attempt->purpose == PURPOSE_CONTROL && attempt->result.outcome == OUTCOME_PERSISTS &&
               !attempts_best(attempts, attempt->cause, PURPOSE_SHRINK_WORK) &&
               !attempts_best(attempts, attempt->cause, PURPOSE_DILUTE);
    bool diluted =
        attempt->result.outcome == OUTCOME_PERSISTS &&
        log(attempt->result.controlled.value) / log(attempt->result.uncontrolled.value) < 0.7;
    return text_format(
        "%s with %s%s",
        estimate_as_ratio(*settled ? (struct estimate){attempt->result.controlled.value, NAN, NAN}
                                   : attempt->result.controlled),
        attempt->set, diluted ? ", but hardly less in seconds" : "");
}

static const char *remarks_on(const struct attempts *attempts, const struct judgement *judgements)
{
    struct buffer lists[2] = {{0}}, remarks = {0};

    for (const struct judgement *judgement = judgements;
         judgement < judgements + COUNT_OF(cause_rows); judgement++) {
        bool settled;
        const char *why = judgement->strength > 0 ? NULL : excuse(attempts, judgement, &settled);

        if (why) {
            buffer_separate(&lists[settled], ", ");
            buffer_printf(&lists[settled], "%s (%s)", cause_names[judgement->row->cause], why);
        }
    }
    if (lists[true].length)
        buffer_printf(&remarks, "Ruled out: %s.\n", buffer_finish(&lists[true]));
    if (lists[false].length)
        buffer_printf(&remarks, "Left open: %s.", buffer_finish(&lists[false]));
    return buffer_finish(&remarks);
}

static int strongest_first(const void *left, const void *right)
{
    const struct judgement *a = left, *b = right;

    return a->strength != b->strength ? (a->strength < b->strength) - (a->strength > b->strength)
                                      : (a->row > b->row) - (a->row < b->row);
}

static const char *without_a_cause(const struct examination *examination)
{
    struct estimate again = examination->again;

    if (examination->vanished)
        return text_format("It does not reproduce: measured again, the ratio is %s. A difference "
                           "of up to %s could have hidden in that.",
                           estimate_as_ratio(again),
                           units_percent(fmax(again.high - 1, 1 - again.low)));
    if (isnan(again.value) && !examination->attempts.subject->spread)
        return "Unexplained: no control could be run. A larger budget, or fewer points, leaves "
               "time for them.";
    return "Unexplained: no control removes it, and no evidence accounts for it.";
}

void conclude(const struct examination *examination, struct inquiry *inquiry)
{
    const struct attempts *attempts = &examination->attempts;
    struct judgement judgements[COUNT_OF(cause_rows)];
    struct question question = attempts->subject->question;
    int64_t number = (int64_t)inquiry->question_count;

    judge(examination, judgements);
    question.vanished = examination->vanished;
    question.remarks = question.vanished ? "" : remarks_on(attempts, judgements);
    APPEND(inquiry->questions, inquiry->question_count, question);

    qsort(judgements, COUNT_OF(judgements), sizeof *judgements, strongest_first);
    for (const struct judgement *named = judgements;
         named < judgements + COUNT_OF(judgements) && named->strength > 0; named++)
        APPEND(inquiry->explanations, inquiry->explanation_count,
               (struct explanation){number, named->row->cause, named->share, named->text,
                                    named->row->advice});
    if (judgements->strength == 0)
        APPEND(inquiry->explanations, inquiry->explanation_count,
               (struct explanation){number, CAUSE_UNEXPLAINED, NAN, without_a_cause(examination)});
    for (const struct attempt *attempt = attempts->items;
         attempt < attempts->items + attempts->count; attempt++)
        if (attempt->folder)
            APPEND(inquiry->controls, inquiry->control_count,
                   (struct control){
                       number, attempt->cause, attempt->set, attempt->result.controlled,
                       attempt->result.uncontrolled,
                       attempt->result.outcome == OUTCOME_SHRINKS ? attempt->result.share : NAN,
                       attempt->result.outcome, attempt->folder});
}

void conclude_as(const struct subject *subject, size_t earlier, struct inquiry *inquiry)
{
    struct question question = subject->question;
    int64_t number = (int64_t)inquiry->question_count;

    question.remarks = "";
    APPEND(inquiry->questions, inquiry->question_count, question);
    for (size_t i = 0;
         i < inquiry->explanation_count && inquiry->explanations[i].question <= (int64_t)earlier;
         i++) {
        enum cause cause = inquiry->explanations[i].cause;

        if (inquiry->explanations[i].question == (int64_t)earlier)
            APPEND(
                inquiry->explanations, inquiry->explanation_count,
                (struct explanation){number, cause, NAN,
                                     text_format("The cost of a refresh is enough to account for "
                                                 "it, so this follows from question %zu: %s.",
                                                 earlier + 1, cause_names[cause])});
    }
}
