#include <math.h>

#include "analyze/findings/findings.h"
#include "stats/describe.h"
#include "util/mem.h"

enum { FEWEST_TO_ASK = 3, MOST_PROFILED_VISITS = 1001 };
static const double AGREEMENT_ALPHA = 0.02;

/* The call after a refresh has a finding of its own, so here its neighbour stands in for it. */
static size_t settled_sample(const struct subject *subject, const struct visit *visit,
                             size_t sample)
{
    bool refreshed =
        subject->point->settings.refresh > 1 && point_sample_age(subject->point, sample) == 0;

    return !refreshed ? sample : sample ? sample - 1 : MIN(1, visit->count - 1);
}

double subject_residual(const struct subject *subject, size_t visit, size_t sample)
{
    const struct visit *own = subject->entries.items[visit].visit;
    double residual =
        log_time(own->times[settled_sample(subject, own, sample)]) - subject->levels[visit];

    for (size_t i = 0; i < subject->shape_count; i++)
        residual -= stats_shape_at(subject->shapes[i], (double)sample);
    return residual;
}

void subject_open(struct subject *subject, const struct search *search, size_t point)
{
    struct entries entries = index_point(search->index, point);
    size_t visits = MIN(entries.count, MOST_PROFILED_VISITS);

    *subject = (struct subject){point, &search->run->points[point],
                                &search->analysis->summaries[point], entries};
    subject->levels = NEW(double, entries.count);
    subject->length = SIZE_MAX;
    for (size_t i = 0; i < entries.count; i++) {
        subject->levels[i] = log_time(entries.items[i].median);
        subject->length = MIN(subject->length, entries.items[i].visit->count);
    }
    double *column = NEW(double, visits);
    subject->profile = NEW(double, subject->length);
    for (size_t sample = 0; sample < subject->length; sample++) {
        for (size_t i = 0; i < visits; i++)
            column[i] = subject_residual(subject, i * entries.count / visits, sample);
        subject->profile[sample] = visits == 1 ? *column : stats_median(column, visits);
    }
    free(column);
}

void subject_close(struct subject *subject)
{
    free(subject->profile);
    free(subject->levels);
}

/* How much larger a visit's samples are where the shape has risen by more than half. */
static double contrast(const struct subject *subject, size_t visit, struct shape shape)
{
    double sums[2] = {0}, counts[2] = {0};

    for (size_t i = 0; i < subject->length; i++) {
        bool late = stats_shape_at(shape, (double)i) / shape.size > 0.5;

        /* Measured from the profile's own value, so that only spikes are clipped. */
        double deviation = subject_residual(subject, visit, i) - subject->profile[i];

        sums[late] +=
            subject->profile[i] + CLAMP(deviation, -3 * fabs(shape.size), 3 * fabs(shape.size));
        counts[late]++;
    }
    return sums[1] / counts[1] - sums[0] / counts[0];
}

bool subject_confirms(const struct search *search, const struct subject *subject,
                      struct shape shape)
{
    if (subject->summary->replicates < FEWEST_TO_ASK)
        return true;
    double *contrasts = NEW(double, subject->summary->replicates);
    size_t count = 0, visit = 0;

    for (struct entries rest = subject->entries; rest.count; count++) {
        struct entries replicate = entries_take_replicate(&rest);

        for (size_t i = 0; i < replicate.count; i++)
            contrasts[count] += contrast(subject, visit++, shape) / (double)replicate.count;
    }
    struct location location = stats_locate(contrasts, count);
    free(contrasts);
    return copysign(1, shape.size) * location.centre >
           stats_half_width(location, AGREEMENT_ALPHA / search->points);
}

void subject_take_out(struct subject *subject, struct shape shape)
{
    for (size_t i = 0; i < subject->length; i++)
        subject->profile[i] -= stats_shape_at(shape, (double)i);
    subject->shapes[subject->shape_count++] = shape;
}
