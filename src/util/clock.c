#include "util/clock.h"

#include <errno.h>
#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

int64_t clock_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void clock_sleep_ns(int64_t duration_ns)
{
    struct timespec left = {duration_ns / NS_PER_SECOND, duration_ns % NS_PER_SECOND};

    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

void clock_spin_ns(int64_t duration_ns)
{
    for (int64_t end = clock_now_ns() + duration_ns; clock_now_ns() < end;)
        continue;
}
