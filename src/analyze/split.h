/* How a difference on a GPU divides between the device and the host. Times are in seconds, they
 * have the difference's sign, and NaN is "unknown".
 *
 * Host and device work at the same time, so the host's time in the call is never subtracted from
 * anything. The device's part is measured by itself, and the host's is what that leaves. */
#ifndef CX_ANALYZE_SPLIT_H
#define CX_ANALYZE_SPLIT_H

#include <stdbool.h>

/* A part of the difference that is smaller than this is no cause of it. */
#define SPLIT_LEAST_SHARE 0.15

/* Which of the two the samples of both sides can see. */
enum split_sight {
    SIGHT_BOTH,
    SIGHT_DEVICE_BY_TIMER, /* their timer leaves the host out */
    SIGHT_DEVICE_BY_QUEUE, /* the host keeps ahead of the device, so its time is hidden */
    SIGHT_HOST_BY_QUEUE,   /* the device waits for the host throughout */
    SIGHT_UNLIKE_TIMERS,   /* both leave the host out, and each adds something else of its own */
};

struct split {
    double seconds;        /* the whole difference */
    double device, margin; /* the device's part is within the margin, to either side */
    const char *timer;     /* that measured that part */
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
/* The device's part comes from one short visit, which could miss what befell the samples, such as a
 * falling clock. So the rest is put down to the host only where something else speaks for it. */
bool split_confirms_host(const struct split *split);

#endif
