/* drift: the time rises or falls steadily. */
#include <math.h>

#include "analyze/findings/findings.h"
#include "util/text.h"

void find_drift(struct search *search, struct subject *subject, struct shape shape,
                bool across_visits)
{
    search_add(search,
               (struct sighting){
                   FINDING_DRIFT, subject->id, exp(shape.size), NAN, .across_visits = across_visits,
                   .what = text_format("the time drifts, and %s ends %s than it began",
                                       across_visits                ? "the run"
                                       : subject->entries.count > 1 ? "each visit"
                                                                    : "the series",
                                       text_format("%.1f%% %s", 100 * fabs(expm1(shape.size)),
                                                   shape.size > 0 ? "slower" : "faster")),
                   .advice = shape.size > 0
                                 ? "Heat or a leak are the usual causes: try an idle time between "
                                   "samples, and watch the memory in use."
                                 : "Something is still warming up: try a much longer warmup."});
}
