/* The host's clock. It has a file to itself so that a test can link a virtual one in its place. */
#ifndef CX_UTIL_CLOCK_H
#define CX_UTIL_CLOCK_H

#include <stdint.h>

int64_t clock_now_ns(void);
void clock_sleep_ns(int64_t duration_ns);
void clock_spin_ns(int64_t duration_ns);

static inline double clock_seconds_since(int64_t start_ns)
{
    return (double)(clock_now_ns() - start_ns) / 1e9;
}

#endif
