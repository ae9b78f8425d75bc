/* A noisy neighbour: bursts of memory traffic of random length, on whichever core it is given. */
#include "util/clock.h"
#include "util/mem.h"
#include "util/random.h"

enum { BYTES = 64 << 20, CHUNK = 1 << 20, LINE = 64, LONGEST_NS = 100000000 };

int main(void)
{
    volatile char *memory = NEW(char, BYTES);
    uint64_t state = (uint64_t)clock_now_ns();

    for (size_t at = 0;;) {
        for (int64_t end_ns = clock_now_ns() + (int64_t)random_below(&state, LONGEST_NS);
             clock_now_ns() < end_ns;)
            for (size_t i = 0; i < CHUNK; i += LINE, at = (at + LINE) % BYTES)
                memory[at]++;
        clock_sleep_ns((int64_t)random_below(&state, LONGEST_NS));
    }
}
