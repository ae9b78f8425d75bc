/* non_additive: a chain takes another time than its layers do alone. */
#include <math.h>

#include "analyze/findings/findings.h"
#include "util/text.h"

void find_non_additive(struct search *search)
{
    for (size_t i = 0; i < search->analysis->comparison_count; i++) {
        const struct comparison *comparison = &search->analysis->comparisons[i];
        struct estimate ratio = comparison->ratio;

        if (comparison->pair.parts &&
            (comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER))
            search_add(
                search,
                (struct sighting){
                    FINDING_NON_ADDITIVE, (size_t)comparison->pair.point, ratio.value, NAN,
                    .what =
                        text_format("the chain takes %.3f [%.3f, %.3f] times the sum of its layers",
                                    ratio.value, ratio.low, ratio.high),
                    .advice = ratio.value > 1
                                  ? "Its layers may evict each other's data, or need a conversion "
                                    "between them: try flush = all, and layout = any."
                                  : "Alone, each layer pays for its own launch and wait: try a "
                                    "larger ops_per_iter."});
    }
}
