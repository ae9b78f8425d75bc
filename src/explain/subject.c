#include "explain/subject.h"

#include <math.h>

#include "study/trial.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* A spread is asked about only where the clock varies by this much too. */
static const double LEAST_CLOCK_SPREAD = 0.02;

struct finder {
    const struct run *run;
    const struct analysis *analysis;
    const struct observations *evidence;
    struct subject *subjects;
    size_t count;
};

const struct side *subject_slow(const struct subject *subject)
{
    return subject->question.ratio.value > 1 ? &subject->own : &subject->other;
}

const struct side *subject_fast(const struct subject *subject)
{
    return subject->question.ratio.value > 1 ? &subject->other : &subject->own;
}

double subject_size(const struct subject *subject)
{
    return fabs(log(subject->question.ratio.value));
}

static struct side side_of(const struct finder *finder, size_t index)
{
    const struct point *point = &finder->run->points[index];
    const char *library = facts_get(&finder->run->machine, process_name(&point->settings.process));
    struct side side = {
        run_label(finder->run, index), &point->settings,
        finder->evidence[index],       point->implementation ? point->implementation : "unknown",
        library ? library : "",        .gpu = point->asynchronous};

    side.torch = text_starts_with(side.library, "PyTorch");
    if (finder->run->method.statistic == STATISTIC_FIRST)
        side.evidence.page_faults *= (double)point->settings.iterations;
    return side;
}

static struct subject *add(struct finder *finder, enum contrast_kind kind, size_t point,
                           size_t other, struct estimate ratio, const struct finding *finding)
{
    struct subject subject = {kind,
                              .question = {(int64_t)point, finding ? NO_POINT : (int64_t)other,
                                           finding ? finding->kind : NULL, ratio},
                              side_of(finder, point),
                              side_of(finder, other),
                              finder->run->method.statistic,
                              finder->run->method.isolate == ISOLATE_YES};

    subject.difference = subject.own.evidence.time * fabs(1 - 1 / ratio.value);
    APPEND(finder->subjects, finder->count, subject);
    return &finder->subjects[finder->count - 1];
}

static void set_headline(struct subject *subject, const char *setting, const char *own,
                         const char *other)
{
    subject->own.label = own;
    subject->other.label = other;
    subject->question.headline =
        text_format("%s%s is %s than %s.", *setting ? text_format("At %s, ", setting) : "", own,
                    estimate_as_change(subject->question.ratio), other);
}

static bool is_difference(enum verdict verdict)
{
    return verdict == VERDICT_SLOWER || verdict == VERDICT_FASTER;
}

static void add_chain(struct finder *finder, const struct comparison *comparison)
{
    const struct pair *pair = &comparison->pair;
    struct subject *subject = add(finder, CONTRAST_PARTS, (size_t)pair->point, (size_t)pair->point,
                                  comparison->ratio, &(struct finding){.kind = "non_additive"});
    struct side *sum = &subject->other;

    sum->evidence.time = sum->evidence.page_faults = 0;
    for (int64_t part = 0; part < pair->parts; part++) {
        struct side layer = side_of(finder, (size_t)(pair->baseline + part));

        sum->evidence.time += layer.evidence.time;
        sum->evidence.page_faults += layer.evidence.page_faults;
        sum->implementation =
            part ? text_format("%s, then %s", sum->implementation, layer.implementation)
                 : layer.implementation;
    }
    set_headline(subject,
                 run_describe(finder->run, (size_t)pair->point, run_axis(finder->run, "part")),
                 "the chain", "its layers alone");
}

/* The point with the longest period has the most settled calls to compare with. */
static void add_refresh(struct finder *finder, const struct refresh_cost *cost,
                        const struct finding *finding)
{
    const struct run *run = finder->run;
    size_t point = cost->points[0];
    double gap = NAN;

    for (size_t i = 0; i < cost->point_count; i++) {
        if (run->points[cost->points[i]].settings.refresh > run->points[point].settings.refresh)
            point = cost->points[i];
        gap = fmin(gap, finder->evidence[cost->points[i]].refresh_gap);
    }
    struct subject *subject = add(finder, CONTRAST_REFRESH, point, point, cost->ratio, finding);
    subject->own.evidence.gap = subject->own.evidence.refresh_gap = fmax(gap, 0);
    if (run->points[point].settings.refresh == 1)
        subject->other.evidence.gap = 0;
    subject->difference = fabs(cost->seconds.value);
    subject->statistic = STATISTIC_MEDIAN;
    subject->isolated = false;
    set_headline(subject, run_describe(run, point, run_axis(run, "refresh")),
                 "the call after a refresh", "the one before");
}

static void add_first_call(struct finder *finder, const struct finding *finding)
{
    const struct summary *summary = &finder->analysis->summaries[finding->strongest];
    struct subject *subject = add(finder, CONTRAST_FIRST, finding->strongest, finding->strongest,
                                  (struct estimate){finding->effect, NAN, NAN}, finding);

    subject->own.evidence.page_faults = finder->evidence[finding->strongest].page_faults *
                                        (double)subject->own.settings->iterations;
    subject->other.evidence.page_faults = 0;
    subject->own.evidence.time = subject->other.evidence.time = summary->median.value;
    subject->difference = fabs(summary->first.value - summary->median.value);
    subject->statistic = STATISTIC_MEDIAN;
    set_headline(subject, run_describe(finder->run, finding->strongest, -1), "the first call",
                 "the later ones");
}

static void add_spread(struct finder *finder, const struct finding *finding)
{
    const struct observations *evidence = &finder->evidence[finding->strongest];

    for (size_t i = 0; i < finder->count; i++)
        if (finder->subjects[i].spread)
            return;
    if (!(1 - evidence->clock_spread >= LEAST_CLOCK_SPREAD))
        return;
    struct subject *subject = add(finder, CONTRAST_POINTS, finding->strongest, finding->strongest,
                                  (struct estimate){evidence->time_spread, NAN, NAN}, finding);
    subject->spread = true;
    subject->own.evidence.clock_mhz = evidence->clock_mhz * sqrt(evidence->clock_spread);
    subject->other.evidence.clock_mhz = evidence->clock_mhz / sqrt(evidence->clock_spread);
    set_headline(subject, run_describe(finder->run, finding->strongest, -1),
                 "the slowest third of the visits", "the fastest third");
}

static bool is_asked(const struct finder *finder, size_t point, size_t baseline)
{
    for (size_t i = 0; i < finder->count; i++)
        if (finder->subjects[i].question.point == (int64_t)point &&
            finder->subjects[i].question.baseline == (int64_t)baseline)
            return true;
    return false;
}

static void add_finding(struct finder *finder, const struct finding *finding)
{
    const struct analysis *analysis = finder->analysis;
    struct subject *cliff;

    static const char *const spreads[] = {"step", "drift", "modes", "noisy_machine", NULL};

    if (text_equal(finding->kind, "after_refresh")) {
        for (size_t i = 0; i < analysis->refresh_cost_count; i++)
            if (is_difference(analysis->refresh_costs[i].verdict))
                add_refresh(finder, &analysis->refresh_costs[i], finding);
    } else if (text_equal(finding->kind, "first_call") && !finding->minor) {
        add_first_call(finder, finding);
    } else if (text_equal(finding->kind, "cliff") &&
               !is_asked(finder, finding->strongest, finding->neighbour)) {
        cliff = add(finder, CONTRAST_POINTS, finding->strongest, finding->neighbour,
                    (struct estimate){finder->evidence[finding->strongest].time /
                                          finder->evidence[finding->neighbour].time,
                                      NAN, NAN},
                    finding);
        set_headline(cliff, "the cliff", cliff->own.label, cliff->other.label);
    } else if (text_find(spreads, finding->kind) >= 0) {
        add_spread(finder, finding);
    }
}

static double refreshes_per_sample(const struct run *run, int64_t point)
{
    int64_t period = run->points[point].settings.refresh;

    return period == REFRESH_NEVER ? 0 : 1 / (double)period;
}

/* Whether the cost of a refresh has the direction and the size to make this difference. */
static bool could_come_from(const struct run *run, const struct comparison *comparison,
                            struct estimate cost)
{
    enum { MOST_CALLS_AFFECTED = 4 };
    double own = refreshes_per_sample(run, comparison->pair.point),
           other = refreshes_per_sample(run, comparison->pair.baseline);
    struct estimate seen = comparison->ratio;
    double affected = fmin(1, MOST_CALLS_AFFECTED * fmax(own, other));

    if (own < other)
        seen = (struct estimate){1 / seen.value, 1 / seen.high, 1 / seen.low};
    return cost.value > 1 ? seen.value > 1 && seen.low <= 1 + affected * (cost.high - 1)
                          : seen.value < 1 && seen.high >= 1 + affected * (cost.low - 1);
}

/* A difference that the cost of a refresh accounts for is asked about once, as that cost. */
static size_t find_echoed(const struct finder *finder, const struct comparison *comparison,
                          size_t findings)
{
    const struct pair *pair = &comparison->pair;
    int axis = run_axis(finder->run, "refresh");
    const char *slice = run_slice(finder->run, (size_t)pair->point, axis);

    for (size_t i = 0;
         axis >= 0 && i < findings && slice == run_slice(finder->run, (size_t)pair->baseline, axis);
         i++)
        if (finder->subjects[i].kind == CONTRAST_REFRESH &&
            slice == run_slice(finder->run, (size_t)finder->subjects[i].question.point, axis) &&
            could_come_from(finder->run, comparison, finder->subjects[i].question.ratio))
            return i + 1;
    return 0;
}

static int largest_first(const void *left, const void *right)
{
    const struct subject *a = left, *b = right;
    double first = subject_size(a), second = subject_size(b);

    return first != second
               ? (first < second) - (first > second)
               : (a->question.point > b->question.point) - (a->question.point < b->question.point);
}

size_t subjects_find(const struct run *run, const struct analysis *analysis,
                     struct subject **subjects)
{
    struct observations *evidence = observations_gather(run);
    struct finder finder = {run, analysis, evidence};

    for (size_t i = 0; i < analysis->finding_count; i++)
        if (text_equal(analysis->findings[i].kind, "after_refresh"))
            add_finding(&finder, &analysis->findings[i]);
    size_t refreshes = finder.count;
    for (const struct comparison *comparison = analysis->comparisons;
         comparison < analysis->comparisons + analysis->comparison_count; comparison++) {
        const struct pair *pair = &comparison->pair;

        if (!is_difference(comparison->verdict))
            continue;
        if (pair->parts) {
            add_chain(&finder, comparison);
            continue;
        }
        struct subject *subject = add(&finder, CONTRAST_POINTS, (size_t)pair->point,
                                      (size_t)pair->baseline, comparison->ratio, NULL);
        set_headline(subject, "", subject->own.label, subject->other.label);
        subject->echoes = find_echoed(&finder, comparison, refreshes);
    }
    for (size_t i = 0; i < analysis->finding_count; i++)
        if (!text_equal(analysis->findings[i].kind, "after_refresh"))
            add_finding(&finder, &analysis->findings[i]);
    if (finder.count > refreshes)
        qsort(finder.subjects + refreshes, finder.count - refreshes, sizeof *finder.subjects,
              largest_first);
    free(evidence);
    *subjects = finder.subjects;
    return finder.count;
}
