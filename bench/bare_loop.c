/* Usage: bare_loop CHANNELS HEIGHT WIDTH CALLS
 * Prints the median time of a call in seconds, leaving out the first fifth as a warmup. */
#include <stdio.h>

#include "layer.h"
#include "util/clock.h"
#include "util/mem.h"

static int compare(const void *left, const void *right)
{
    const int64_t *a = left, *b = right;

    return (*a > *b) - (*a < *b);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("Usage: bare_loop CHANNELS HEIGHT WIDTH CALLS\n", stderr);
        return 2;
    }
    static struct bare *bare;
    size_t calls = strtoul(argv[4], NULL, 10), warmup = calls / 5;
    int64_t *times_ns = NEW(int64_t, calls);

    bare = bare_create(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10),
                       strtol(argv[3], NULL, 10));
    for (size_t i = 0; i < calls; i++) {
        int64_t start_ns = clock_now_ns();

        bare_run(bare);
        times_ns[i] = clock_now_ns() - start_ns;
    }
    qsort(times_ns + warmup, calls - warmup, sizeof *times_ns, compare);
    size_t middle = (warmup + calls) / 2;
    printf("%.9f\n", (double)times_ns[middle] / 1e9);
    free(times_ns);
    return 0;
}
