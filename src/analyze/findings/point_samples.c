#include "analyze/findings/point_samples.h"

#include <math.h>

#include "analyze/findings/findings.h"
#include "stats/describe.h"
#include "util/mem.h"

/* Two replicates give an interval so wide that they would confirm nothing. */
enum { FEWEST_TO_ASK = 3 };
/* More visits make the profile no clearer, only slower to build. */
enum { MOST_PROFILED_VISITS = 1001 };
/* Lenient, since the shape has already passed a strict test in the profile. */
static const double AGREEMENT_ALPHA = 0.02;

/* The call after a refresh has a finding of its own, so here its neighbour stands in for it. */
static size_t settled_sample(const struct point_samples *samples, const struct visit *visit,
                             size_t sample)
{
    bool refreshed =
        samples->point->settings.refresh > 1 && point_sample_age(samples->point, sample) == 0;

    return !refreshed ? sample : sample ? sample - 1 : MIN(1, visit->count - 1);
}

double point_samples_residual(const struct point_samples *samples, size_t visit, size_t sample)
{
    const struct visit *own = samples->entries.items[visit].visit;
    double residual =
        log_time(own->times[settled_sample(samples, own, sample)]) - samples->levels[visit];

    for (size_t i = 0; i < samples->shape_count; i++)
        residual -= stats_shape_at(samples->shapes[i], (double)sample);
    return residual;
}

void point_samples_open(struct point_samples *samples, const struct search *search, size_t point)
{
    struct entries entries = index_point(search->index, point);
    size_t visits = MIN(entries.count, MOST_PROFILED_VISITS);

    *samples = (struct point_samples){.id = point,
                                      .point = &search->run->points[point],
                                      .summary = &search->analysis->summaries[point],
                                      .entries = entries};
    samples->levels = NEW(double, entries.count);
    samples->length = SIZE_MAX;
    for (size_t i = 0; i < entries.count; i++) {
        samples->levels[i] = log_time(entries.items[i].median);
        samples->length = MIN(samples->length, entries.items[i].visit->count);
    }
    double *column = NEW(double, visits);
    samples->profile = NEW(double, samples->length);
    for (size_t sample = 0; sample < samples->length; sample++) {
        for (size_t i = 0; i < visits; i++)
            column[i] = point_samples_residual(samples, i * entries.count / visits, sample);
        samples->profile[sample] = visits == 1 ? *column : stats_median(column, visits);
    }
    free(column);
}

void point_samples_close(struct point_samples *samples)
{
    free(samples->profile);
    free(samples->levels);
}

/* The visit's mean where the shape is more than half complete, less its mean elsewhere. */
static double rise_in_visit(const struct point_samples *samples, size_t visit, struct shape shape)
{
    double sums[2] = {0}, counts[2] = {0};

    for (size_t i = 0; i < samples->length; i++) {
        bool late = stats_shape_at(shape, (double)i) / shape.size > 0.5;

        /* Clip the deviation from the profile, not the sample, so that only spikes are cut. */
        double deviation = point_samples_residual(samples, visit, i) - samples->profile[i];

        sums[late] +=
            samples->profile[i] + CLAMP(deviation, -3 * fabs(shape.size), 3 * fabs(shape.size));
        counts[late]++;
    }
    return sums[1] / counts[1] - sums[0] / counts[0];
}

bool point_samples_confirm(const struct search *search, const struct point_samples *samples,
                           struct shape shape)
{
    if (samples->summary->replicates < FEWEST_TO_ASK)
        return true;
    double *rises = NEW(double, samples->summary->replicates);
    size_t count = 0, visit = 0;

    for (struct entries rest = samples->entries; rest.count; count++) {
        struct entries replicate = entries_take_replicate(&rest);

        for (size_t i = 0; i < replicate.count; i++)
            rises[count] += rise_in_visit(samples, visit++, shape) / (double)replicate.count;
    }
    struct location location = stats_locate(rises, count);
    free(rises);
    return copysign(1, shape.size) * location.centre >
           stats_half_width(location, AGREEMENT_ALPHA / search->points);
}

void point_samples_take_out(struct point_samples *samples, struct shape shape)
{
    for (size_t i = 0; i < samples->length; i++)
        samples->profile[i] -= stats_shape_at(shape, (double)i);
    samples->shapes[samples->shape_count++] = shape;
}
