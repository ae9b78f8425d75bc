#include "util/clock.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

static struct {
    bool leaves_out;
    volatile sig_atomic_t noted;
    int accounted_for;
    int64_t latest_ns, left_out_ns;
} pauses;

static int64_t host_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* Nothing warns of SIGSTOP, so it is not known when a pause began. It is taken to have begun when
 * the clock was last read, which happens at least twice a second while a worker runs. */
static int64_t unpaused_now_ns(void)
{
    int64_t host_ns;
    int noted;

    do {
        noted = pauses.noted;
        host_ns = host_now_ns();
    } while (noted != pauses.noted);
    if (noted != pauses.accounted_for)
        pauses.left_out_ns = host_ns - pauses.latest_ns;
    pauses.accounted_for = noted;
    pauses.latest_ns = host_ns - pauses.left_out_ns;
    return pauses.latest_ns;
}

int64_t clock_now_ns(void)
{
    return pauses.leaves_out ? unpaused_now_ns() : host_now_ns();
}

void clock_leave_out_pauses(void)
{
    pauses.latest_ns = clock_now_ns();
    pauses.leaves_out = true;
}

void clock_note_pause(void)
{
    pauses.noted++;
}

int clock_pause_count(void)
{
    return pauses.noted;
}

void clock_turn_back(int64_t earlier_ns)
{
    int64_t since_ns = clock_now_ns() - earlier_ns;

    pauses.left_out_ns += since_ns;
    pauses.latest_ns = earlier_ns;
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
