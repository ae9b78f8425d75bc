/* unsynchronized: the timer stopped before the device had finished. */
#include <math.h>

#include "analyze/compare.h"
#include "analyze/findings/findings.h"
#include "util/text.h"

void find_unsynchronized(struct search *search, struct subject *subject)
{
    const struct run *run = search->run;
    int axis = run_axis(run, "sync");
    double ratio = NAN;

    if (!compare_is_unsynchronized(subject->point, STATISTIC_MEDIAN))
        return;
    const char *slice = run_slice(run, subject->id, axis);
    for (size_t i = 0; axis >= 0 && i < run->pair_count && isnan(ratio); i++) {
        size_t other = (size_t)(run->pairs[i].point == (int64_t)subject->id ? run->pairs[i].baseline
                                                                            : run->pairs[i].point);

        if ((run->pairs[i].point == (int64_t)subject->id ||
             run->pairs[i].baseline == (int64_t)subject->id) &&
            run->points[other].settings.sync == SYNC_EACH && run_slice(run, other, axis) == slice)
            ratio =
                subject->summary->median.value / search->analysis->summaries[other].median.value;
    }
    subject->spread_explained = true;
    search_add(search,
               (struct sighting){
                   FINDING_UNSYNCHRONIZED, subject->id, ratio, NAN,
                   .what = text_format(
                       "the host did not wait for the device, so a sample may time the launch and "
                       "not the work%s",
                       isnan(ratio) ? "" : text_format("; it looks %s", search_phrase(ratio))),
                   .advice = "Use sync = each."});
}
