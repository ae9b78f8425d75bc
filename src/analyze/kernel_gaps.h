/* How much of a difference between two points each kernel or operator accounts for. */
#ifndef CX_ANALYZE_KERNEL_GAPS_H
#define CX_ANALYZE_KERNEL_GAPS_H

#include "model/implementation.h"

enum { SLOW_SIDE, FAST_SIDE, BOTH_SIDES };

struct traced_side {
    const struct implementation *ran;
    double time; /* of one operation, in the samples */
    bool gpu;
};

struct kernel_gap {
    const struct kernel_use *use;
    double seconds[BOTH_SIDES];
    int64_t calls[BOTH_SIDES];
};

struct kernel_gaps {
    struct kernel_gap *items; /* the one that costs the slow side most comes first */
    size_t count;
    /* Whether the traced times are close enough to the samples for `seconds` to be trusted. */
    bool times_are_sound;
};

/* Empty unless both sides were traced, on one kind of device. The caller frees the items. */
struct kernel_gaps kernel_gaps_find(struct traced_side slow, struct traced_side fast);
/* How many more seconds the kernel takes on the slow side. */
double kernel_gap_excess(const struct kernel_gap *gap);

#endif
