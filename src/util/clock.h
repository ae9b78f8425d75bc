/* The host's clock. It has a file to itself so that a test can link a virtual one in its place. */
#ifndef CX_UTIL_CLOCK_H
#define CX_UTIL_CLOCK_H

#include <stdint.h>

int64_t clock_now_ns(void);
void clock_sleep_ns(int64_t duration_ns);
void clock_spin_ns(int64_t duration_ns);

/* From now on the clock stands still while the process is suspended, so that the supervisor's
 * budgets and timeouts do not run out meanwhile. */
void clock_leave_out_pauses(void);
/* Tells the clock that the process was suspended. It may be called from a signal handler. */
void clock_note_pause(void);
/* How many pauses have been noted. */
int clock_pause_count(void);
/* Sets the clock back to an earlier result of clock_now_ns. It needs clock_leave_out_pauses. */
void clock_turn_back(int64_t earlier_ns);

static inline double clock_seconds_since(int64_t start_ns)
{
    return (double)(clock_now_ns() - start_ns) / 1e9;
}

#endif
