/* slow_warmup: a visit's first samples are slower than its later ones. */
#include <math.h>

#include "analyze/findings/findings.h"
#include "stats/describe.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* A fall later than this is a step. */
static const double LATEST_END = 0.18, SETTLED_WITHIN = 0.01, LONGEST_DECAY = 3, LINGERING = 5;

bool shape_is_warmup(struct shape shape, size_t length)
{
    return shape.kind == SHAPE_DECAY || shape.kind == SHAPE_RAMP ||
           (shape.kind == SHAPE_STEP && shape.size < 0 &&
            shape.place <= LATEST_END * (double)length);
}

void find_slow_warmup(struct search *search, struct subject *subject, struct shape shape)
{
    double end = shape.place, size = -shape.size;
    int64_t refresh = subject->point->settings.refresh;

    /* Such a visit starts with a refresh, whose cost may linger; that has its own finding. */
    if (refresh >= (int64_t)subject->length ||
        (refresh > 1 && shape.place <= fmin((double)refresh, LINGERING)))
        return;
    if (shape.kind == SHAPE_DECAY)
        end *= CLAMP(log(size / SETTLED_WITHIN), 1, LONGEST_DECAY);
    end = ceil(end);
    search_add(
        search,
        (struct sighting){
            FINDING_SLOW_WARMUP, subject->id, exp(size), end,
            .what = text_format("the first samples are %s, and the time settles by sample %.0f",
                                search_phrase(exp(size)), end),
            .advice =
                text_format("Warm up for at least %s.",
                            units_count(end * (double)MAX(subject->point->settings.ops_per_iter, 1),
                                        "more call"))});
    /* A first sample that lies on this curve is part of it. */
    subject->first_explained =
        subject->profile[0] - stats_median(subject->profile, subject->length) < 2 * size + 0.2;
}
