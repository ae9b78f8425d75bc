/* step: the time changes level and stays there. */
#include <math.h>

#include "analyze/findings/findings.h"
#include "util/text.h"

void find_step(struct search *search, struct subject *subject, struct shape shape,
               bool across_visits)
{
    double at = across_visits ? 0 : shape.place;

    for (size_t i = 0; across_visits && (double)i < shape.place; i++)
        at += (double)subject->entries.items[i].visit->count;
    search_add(search,
               (struct sighting){
                   FINDING_STEP, subject->id, exp(shape.size), at, .across_visits = across_visits,
                   .what = text_format("from sample %.0f %son, calls are %s", at,
                                       across_visits                ? "of the run "
                                       : subject->entries.count > 1 ? "of each visit "
                                                                    : "",
                                       search_phrase(exp(shape.size))),
                   .advice = across_visits ? "The machine changed meanwhile. Interleaved ratios "
                                             "allow for that; absolute times do not."
                                           : "Look for what changes then: the clock rate, another "
                                             "program, or a cache or pool that fills."});
}
