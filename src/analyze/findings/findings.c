/* Runs every kind in order, then merges and ranks what they saw. */
#include "analyze/findings/findings.h"

#include <ctype.h>
#include <math.h>

#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

static const double LEAST_EFFECT = 0.02, ALPHA = 0.005, SEARCHING_Z = 3.9;
enum { SHORTEST_PROFILE = 20, OPENING = 1000, MOST_POINTS_LISTED = 6 };

double search_alpha(const struct search *search)
{
    return ALPHA / search->points;
}

double search_z(const struct search *search)
{
    return sqrt(SEARCHING_Z * SEARCHING_Z + 2 * log(search->points));
}

const char *search_phrase(double ratio)
{
    if (ratio >= 2 || ratio <= 0.5)
        return text_format("%s times as %s", units_figure(ratio > 1 ? ratio : 1 / ratio, 2),
                           ratio > 1 ? "slow" : "fast");
    return text_format("%s %s", units_percent(fabs(ratio - 1)), ratio > 1 ? "slower" : "faster");
}

static double strength(const struct finding *finding)
{
    return isnan(finding->effect) ? 0 : fabs(log(finding->effect));
}

/* A first call among the samples, and one that the warmup took, are different news. */
static bool is_repeat(const struct finding *a, const struct finding *b)
{
    return a->kind == b->kind && (a->kind != FINDING_FIRST_CALL || a->minor == b->minor);
}

/* Repeats of a kind become one finding, told by its strongest case. */
void search_add(struct search *search, struct sighting sighting)
{
    struct analysis *analysis = search->analysis;
    struct finding *finding = analysis->findings;
    struct finding seen = {.kind = sighting.kind,
                           .lead = sighting.point,
                           .neighbour = sighting.neighbour,
                           .effect = sighting.effect,
                           .at = sighting.at,
                           .minor = sighting.minor,
                           .across_visits = sighting.across_visits,
                           .text = sighting.what,
                           .advice = sighting.advice};

    size_t at = 0;
    while (at < analysis->finding_count && !is_repeat(&finding[at], &seen))
        at++;
    if (at == analysis->finding_count)
        APPEND(analysis->findings, analysis->finding_count, seen);
    finding = &analysis->findings[at];
    if (seen.minor != finding->minor ? finding->minor : strength(&seen) > strength(finding)) {
        seen.points = finding->points;
        seen.point_count = finding->point_count;
        *finding = seen;
    }
    APPEND(finding->points, finding->point_count, sighting.point);
}

static bool matters(const struct search *search, struct shape shape)
{
    return shape.kind != SHAPE_FLAT && fabs(shape.size) >= search->least_size;
}

/* Returns whether there was one. Within the opening alone, only a warmup counts. */
static bool find_shape_in_visits(struct search *search, struct subject *subject, size_t length)
{
    struct shape shape = stats_fit_shape(subject->profile, length, search_z(search));
    bool warmup = shape_is_warmup(shape, length);

    if (!matters(search, shape) || (length < subject->length && !warmup) ||
        !subject_confirms(search, subject, shape))
        return false;
    if (warmup)
        find_slow_warmup(search, subject, shape);
    else
        (shape.kind == SHAPE_STEP ? find_step : find_drift)(search, subject, shape, false);
    subject_take_out(subject, shape);
    return true;
}

static void find_shapes_in_visits(struct search *search, struct subject *subject)
{
    /* A short warmup would vanish in a long visit's blocks, so its opening is looked at alone. */
    if (subject->length > 2 * (size_t)OPENING)
        find_shape_in_visits(search, subject, OPENING);
    while (subject->shape_count < MOST_SHAPES &&
           find_shape_in_visits(search, subject, subject->length))
        continue;
}

static void find_shape_across_visits(struct search *search, struct subject *subject)
{
    struct shape shape = stats_fit_shape(subject->levels, subject->entries.count, search_z(search));

    if (!matters(search, shape))
        return;
    (shape.kind == SHAPE_STEP ? find_step : find_drift)(search, subject, shape, true);
    subject->levels_explained = true;
}

static void examine(struct search *search, size_t point)
{
    struct subject subject;

    subject_open(&subject, search, point);
    find_unsynchronized(search, &subject);
    find_timer_resolution(search, &subject);
    if (subject.length >= SHORTEST_PROFILE)
        find_shapes_in_visits(search, &subject);
    find_shape_across_visits(search, &subject);
    find_first_call(search, &subject);
    find_periodic(search, &subject);
    find_modes(search, &subject);
    find_outliers(search, &subject);
    find_noisy_machine(search, &subject);
    subject_close(&subject);
}

/* What spoils a verdict comes first, then what answers a question, then the machine's own habits.
 */
static int tier(const struct finding *finding)
{
    static const int tiers[FINDING_KINDS] = {[FINDING_UNSYNCHRONIZED] = 0,
                                             [FINDING_AFTER_REFRESH] = 1,
                                             [FINDING_CLIFF] = 1,
                                             [FINDING_NON_ADDITIVE] = 1,
                                             [FINDING_IMPLEMENTATION_VARIES] = 1,
                                             [FINDING_FIRST_CALL] = 2,
                                             [FINDING_SLOW_WARMUP] = 2,
                                             [FINDING_STEP] = 2,
                                             [FINDING_DRIFT] = 2,
                                             [FINDING_PERIODIC] = 2,
                                             [FINDING_MODES] = 2,
                                             [FINDING_TIMER_RESOLUTION] = 3,
                                             [FINDING_NOISY_MACHINE] = 3,
                                             [FINDING_OUTLIERS] = 4};

    return finding->minor ? 5 : tiers[finding->kind];
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;

    if (tier(a) != tier(b))
        return tier(a) - tier(b);
    return strength(a) != strength(b) ? (strength(a) < strength(b)) - (strength(a) > strength(b))
                                      : (int)a->kind - (int)b->kind;
}

static int compare_points(const void *left, const void *right)
{
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

static const char *describe_place(const struct run *run, const struct finding *finding)
{
    const char *label = run_label(run, finding->lead);
    struct buffer where = {0};

    if (finding->kind == FINDING_AFTER_REFRESH || run->point_count == 1)
        return "";
    if (finding->point_count == 1)
        return text_format("At %s: ", label);
    if (finding->point_count == run->point_count)
        buffer_printf(&where, "every point");
    else if (finding->point_count > MOST_POINTS_LISTED)
        buffer_printf(&where, "%zu points", finding->point_count);
    else
        for (size_t i = 0; i < finding->point_count; i++)
            buffer_printf(&where, "%s%zu",
                          i == 0                          ? "points "
                          : i + 1 == finding->point_count ? " and "
                                                          : ", ",
                          finding->points[i]);
    return text_format("At %s, most of all at %s: ", buffer_finish(&where), label);
}

static void finish(const struct run *run, struct finding *finding)
{
    size_t kept = 0;

    qsort(finding->points, finding->point_count, sizeof *finding->points, compare_points);
    for (size_t i = 0; i < finding->point_count; i++)
        if (!kept || finding->points[i] != finding->points[kept - 1])
            finding->points[kept++] = finding->points[i];
    finding->point_count = kept;

    const char *place = describe_place(run, finding);
    finding->text = text_format("%s%c%s. %s", place,
                                *place ? *finding->text : toupper((unsigned char)*finding->text),
                                finding->text + 1, finding->advice);
}

void findings_search(const struct index *index, struct analysis *analysis)
{
    const struct run *run = index->run;
    struct search search = {index, run, analysis, (double)MAX(run_count_status(run, STATUS_OK), 1),
                            log1p(fmax(LEAST_EFFECT, run->method.threshold))};

    for (size_t i = 0; i < run->point_count; i++)
        if (index_point(index, i).count)
            examine(&search, i);
    find_after_refresh(&search);
    find_cliffs(&search);
    find_non_additive(&search);
    find_implementation_varies(&search);
    lookup_free(&search.waiting);
    for (size_t i = 0; i < analysis->finding_count; i++)
        finish(run, &analysis->findings[i]);
    if (analysis->finding_count)
        qsort(analysis->findings, analysis->finding_count, sizeof *analysis->findings,
              compare_findings);
}
