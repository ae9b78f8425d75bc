/* timer = profiler: PyTorch's own profiler. Only the PyTorch worker implements it. */
#include "timer/timer.h"

const struct timer profiler_timer = {
    .name = "profiler",
    .manual =
        "From PyTorch's profiler. On a GPU it is the sum of the device's own events, and a "
        "lost one fails the point. On a CPU it is the operators' time, which leaves out Python "
        "and includes the profiler's own cost.",
    .needs_torch = true,
    .sees_only_the_device = true,
};
