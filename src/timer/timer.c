#include "timer/timer.h"

#include "util/text.h"

#define ADDRESS_OF(name) &name##_timer,
const struct timer *const all_timers[] = {EACH_TIMER(ADDRESS_OF) NULL};

#define NAME_OF(name) #name,
const char *const timer_names[] = {"auto", EACH_TIMER(NAME_OF) NULL};

const struct timer *timer_find(const char *name)
{
    static const struct timer unknown = {.name = "auto"};

    for (const struct timer *const *timer = all_timers; *timer; timer++)
        if (text_equal((*timer)->name, name))
            return *timer;
    return &unknown;
}
