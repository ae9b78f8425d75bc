/* How a difference on a GPU divides between the device and the host. Times are in seconds and have
 * the sign of the difference. NaN means unknown.
 *
 * Host and device work at the same time, so the host's time in a call cannot be subtracted from the
 * total. Instead the device's part is measured alone, and the rest is the host's. */
#ifndef CX_ANALYZE_SPLIT_H
#define CX_ANALYZE_SPLIT_H

#include <stdbool.h>

/* A part that is less than this share of the difference does not count as a cause. */
#define SPLIT_LEAST_SHARE 0.15

/* Whose time the samples of both sides include. */
enum split_sight {
    SIGHT_BOTH,
    SIGHT_DEVICE_BY_TIMER, /* their timer leaves the host out */
    SIGHT_DEVICE_BY_QUEUE, /* the host keeps ahead of the device, so its time is hidden */
    SIGHT_HOST_BY_QUEUE,   /* the device waits for the host throughout */
    SIGHT_UNLIKE_TIMERS,   /* both timers leave the host out, but have different overheads */
};

struct split {
    double seconds;        /* the whole difference */
    double device, margin; /* the device's part, plus or minus the margin */
    const char *timer;     /* the timer that measured the device's part */
    enum split_sight sight;
    double dispatch; /* how much longer the host spends inside the call */
    /* The sides wait for the device in different ways, which `dispatch` cannot show. */
    bool waits_differ;
};

struct split split_unknown(void);
double split_host(const struct split *split);
/* Whether the device's part is known closely enough to say how the difference divides. */
bool split_is_sharp(const struct split *split);
/* Whether the host's time inside the call moved enough to account for its part. */
bool split_dispatch_agrees(const struct split *split);
/* Whether the rest can be blamed on the host. The device's part comes from one short visit, which
 * could have missed something like a falling clock rate, so there must be other evidence too. */
bool split_confirms_host(const struct split *split);

#endif
