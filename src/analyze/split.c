#include "analyze/split.h"

#include <math.h>

/* While the margin is within this share of the difference, "mostly the host" and "mostly the
 * device" can be told apart. */
static const double WIDEST_MARGIN = 0.25;
/* The dispatch must change by this share of the host's part. It was 0.8 to 1.2 on an H200, but some
 * host time lies outside the call, in recording events. */
static const double LEAST_DISPATCH = 0.4;

struct split split_unknown(void)
{
    return (struct split){.seconds = NAN, .device = NAN, .margin = NAN, .dispatch = NAN};
}

double split_host(const struct split *split)
{
    return split->seconds - split->device;
}

bool split_is_sharp(const struct split *split)
{
    return split->margin <= WIDEST_MARGIN * fabs(split->seconds) && !isnan(split->device);
}

bool split_dispatch_agrees(const struct split *split)
{
    return split->dispatch / split_host(split) >= LEAST_DISPATCH;
}

bool split_confirms_host(const struct split *split)
{
    return split_is_sharp(split) && split_host(split) != 0 &&
           (split->waits_differ || split_dispatch_agrees(split));
}
