#include "analyze/findings/shapes.h"

#include <math.h>

/* Fewer samples than the first cannot tell a shape from noise. The second is the start of a long
 * visit, where a warmup would be. */
enum { SHORTEST_PROFILE = 20, OPENING = 1000 };

static bool matters(const struct search *search, struct shape shape)
{
    return shape.kind != SHAPE_FLAT && fabs(shape.size) >= search->least_size;
}

/* Returns whether there was one. Within the opening alone, only a warmup counts. */
static bool find_shape_in_visits(struct search *search, struct point_samples *samples,
                                 size_t length)
{
    struct shape shape = stats_fit_shape(samples->profile, length, search_z(search));
    bool warmup = slow_warmup_is_shape(shape, length);

    if (!matters(search, shape) || (length < samples->length && !warmup) ||
        !point_samples_confirm(search, samples, shape))
        return false;
    if (warmup)
        slow_warmup_report(search, samples, shape);
    else
        (shape.kind == SHAPE_STEP ? step_report : drift_report)(search, samples, shape, false);
    point_samples_take_out(samples, shape);
    return true;
}

static void find_shapes_in_visits(struct search *search, struct point_samples *samples)
{
    /* A short warmup would vanish in a long visit's blocks, so its opening is looked at alone. */
    if (samples->length > 2 * (size_t)OPENING)
        find_shape_in_visits(search, samples, OPENING);
    while (samples->shape_count < MOST_SHAPES &&
           find_shape_in_visits(search, samples, samples->length))
        continue;
}

static void find_shape_across_visits(struct search *search, struct point_samples *samples)
{
    struct shape shape = stats_fit_shape(samples->levels, samples->entries.count, search_z(search));

    if (!matters(search, shape))
        return;
    (shape.kind == SHAPE_STEP ? step_report : drift_report)(search, samples, shape, true);
    samples->levels_explained = true;
}

void shapes_find(struct search *search, struct point_samples *samples)
{
    if (samples->length >= SHORTEST_PROFILE)
        find_shapes_in_visits(search, samples);
    find_shape_across_visits(search, samples);
}
