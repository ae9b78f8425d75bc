#include "analyze/contrast.h"

#include <math.h>

#include "analyze/index.h"
#include "stats/describe.h"
#include "util/mem.h"

static const double TRIM = 0.25;
/* A control that takes away less is not the cause, however sure that little is. */
static const double LEAST_SHARE = 0.15;
/* A cause is ruled out only where at least this much of the difference surely remains. */
static const double PERSISTING_SHARE = 0.5;

struct couples {
    double *own, *other;
    size_t count;
};

static void add_couple(struct couples *couples, double own, double other)
{
    size_t count = couples->count;

    if (isnan(other))
        return;
    APPEND(couples->own, count, own);
    APPEND(couples->other, couples->count, other);
}

static double figure_beside(const struct index *index, const struct contrast *contrast,
                            size_t point, const struct visit *like)
{
    const struct entry *entry = entries_find(index_point(index, point), like);

    if (!entry || (contrast->warm_only && entry->visit->fresh))
        return NAN;
    return entry_statistic(entry, index->run->method.statistic);
}

static void add_visit(const struct index *index, const struct contrast *contrast,
                      const struct entry *entry, struct couples *couples)
{
    const struct settings *settings = &index->run->points[contrast->point].settings;
    const struct visit *visit = entry->visit;
    double own = entry_statistic(entry, index->run->method.statistic), sum = 0;

    switch (contrast->kind) {
    case CONTRAST_POINTS:
        add_couple(couples, own, figure_beside(index, contrast, contrast->point - 1, visit));
        break;
    case CONTRAST_PARTS:
        for (size_t part = 1; part <= settings->layer_count; part++)
            sum += figure_beside(index, contrast, contrast->point + part, visit);
        add_couple(couples, own, sum);
        break;
    case CONTRAST_REFRESH:
        for (size_t at = (size_t)settings->refresh; at && at < visit->count;
             at += (size_t)settings->refresh)
            add_couple(couples, visit->times[at], visit->times[at - 1]);
        break;
    case CONTRAST_FIRST:
        add_couple(couples, visit->times[0],
                   stats_median(visit->times + visit->count / 2, (visit->count + 1) / 2));
        break;
    }
}

/* As in compare.c, a mean keeps its rare slow samples and anything else is trimmed. */
static void reduce(struct couples couples, bool of_means, double *log_ratio, double *difference)
{
    double *values = NEW(double, couples.count);

    for (size_t i = 0; i < couples.count; i++)
        values[i] = log_time(couples.own[i]) - log_time(couples.other[i]);
    *log_ratio = of_means ? log_time(stats_mean(couples.own, couples.count)) -
                                log_time(stats_mean(couples.other, couples.count))
                          : stats_trimmed_mean(values, couples.count, TRIM);
    for (size_t i = 0; i < couples.count; i++)
        values[i] = couples.own[i] - couples.other[i];
    *difference = stats_trimmed_mean(values, couples.count, of_means ? 0 : TRIM);
    free(values);
    free(couples.own);
    free(couples.other);
}

void contrast_read(const struct contrast *contrast, struct readings *readings)
{
    const struct run *run = contrast->run;
    bool of_means = run->method.statistic == STATISTIC_MEAN && contrast->kind <= CONTRAST_PARTS;
    struct index index;

    index_build(&index, run);
    for (struct entries rest = index_point(&index, contrast->point); rest.count;) {
        struct entries rounds = entries_take_replicate(&rest);
        struct couples couples = {0};
        double log_ratio, difference;
        size_t count = readings->count;

        for (size_t i = 0; i < rounds.count; i++)
            if (!contrast->warm_only || !rounds.items[i].visit->fresh)
                add_visit(&index, contrast, &rounds.items[i], &couples);
        reduce(couples, of_means, &log_ratio, &difference);
        APPEND(readings->log_ratios, count, log_ratio);
        APPEND(readings->differences, readings->count, difference);
    }
    index_free(&index);
}

/* Of `weight` times a, plus `other_weight` times b. */
static struct location locate_sum(const double *a, const double *b, size_t count, double weight,
                                  double other_weight)
{
    double *values = NEW(double, count);
    size_t known = 0;

    for (size_t i = 0; i < count; i++)
        known += !isnan(values[known] = weight * a[i] + other_weight * b[i]);
    struct location location = stats_locate(values, known);
    free(values);
    return location;
}

struct estimate contrast_ratio(const struct readings *readings, double alpha)
{
    return estimate_from_log(
        locate_sum(readings->log_ratios, readings->log_ratios, readings->count, 1, 0), alpha);
}

struct test {
    const struct readings *plain, *controlled;
    bool paired;
    double sign, alpha;
};

/* The lower bound on a weighted sum of the uncontrolled and the controlled figure, in the direction
 * of the original difference. */
static double least(const struct test *test, bool in_seconds, double plain_weight,
                    double controlled_weight)
{
    const double *a = in_seconds ? test->plain->differences : test->plain->log_ratios;
    const double *b = in_seconds ? test->controlled->differences : test->controlled->log_ratios;
    double first = test->sign * plain_weight, second = test->sign * controlled_weight;
    struct location sum =
        test->paired
            ? locate_sum(a, b, MIN(test->plain->count, test->controlled->count), first, second)
            : stats_difference(locate_sum(a, a, test->plain->count, first, 0),
                               locate_sum(b, b, test->controlled->count, -second, 0));

    /* One side of an interval that misses twice as often. */
    return sum.centre - stats_half_width(sum, 2 * test->alpha);
}

static double centre(const double *values, size_t count)
{
    return locate_sum(values, values, count, 1, 0).centre;
}

struct shrinkage contrast_judge(const struct readings *uncontrolled,
                                const struct readings *controlled, bool paired, double sign,
                                double alpha)
{
    const struct test test = {uncontrolled, controlled, paired, sign, alpha};
    double difference = centre(uncontrolled->differences, uncontrolled->count);
    struct shrinkage result = {
        contrast_ratio(uncontrolled, alpha),
        contrast_ratio(controlled, alpha),
        .share = 1 - centre(controlled->differences, controlled->count) / difference,
        .left_low = least(&test, true, 0, 1) / fabs(difference),
        .outcome = OUTCOME_UNDECIDED,
    };
    /* Turning the ratio upside down is not removing it. */
    double ratio_share = 1 - fabs(log(result.controlled.value) / log(result.uncontrolled.value));

    if (!(least(&test, false, 1, 0) > 0))
        return result;
    if (least(&test, false, 1, -1) > 0 && least(&test, true, 1, -1) > 0 &&
        result.share >= LEAST_SHARE && ratio_share >= LEAST_SHARE / 3)
        result.outcome = OUTCOME_SHRINKS;
    else if (least(&test, true, -PERSISTING_SHARE, 1) > 0 ||
             least(&test, false, -PERSISTING_SHARE, 1) > 0)
        result.outcome = OUTCOME_PERSISTS;
    result.share = CLAMP(result.share, 0, 1);
    return result;
}

void readings_free(struct readings *readings)
{
    free(readings->log_ratios);
    free(readings->differences);
    *readings = (struct readings){0};
}
