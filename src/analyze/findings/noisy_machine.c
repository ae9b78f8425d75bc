/* noisy_machine: visits of one point disagree widely. */
#include <math.h>

#include "analyze/findings/findings.h"
#include "stats/describe.h"
#include "util/mem.h"
#include "util/text.h"

enum { FEWEST_VISITS = 8 };
static const double LEAST_RATIO = 1.15, TAIL = 0.1;

void find_noisy_machine(struct search *search, struct subject *subject)
{
    size_t count = subject->entries.count;

    if (count < FEWEST_VISITS || subject->levels_explained)
        return;
    double *sorted = mem_copy(subject->levels, count, sizeof *sorted);
    stats_sort(sorted, count);
    double ratio =
        exp(stats_quantile(sorted, count, 1 - TAIL) - stats_quantile(sorted, count, TAIL));
    free(sorted);
    if (ratio >= LEAST_RATIO)
        search_add(search,
                   (struct sighting){
                       FINDING_NOISY_MACHINE, subject->id, ratio, NAN, .across_visits = true,
                       .what = text_format("the machine is noisy: the same work is %s in the "
                                           "slowest tenth of its visits %s in the fastest",
                                           search_phrase(ratio), ratio >= 2 ? "as" : "than"),
                       .advice = "Interleaved ratios still hold, with wider intervals. convexp "
                                 "doctor lists sources of noise."});
}
