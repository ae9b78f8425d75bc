/* timer = profiler: PyTorch's own profiler. Its steps are in the PyTorch worker alone. */
#include "timer/timer.h"

const struct timer profiler_timer = {
    .name = "profiler",
    .manual = "The total that PyTorch's profiler prints: the kernels' time on a GPU, and the "
              "operators' on a CPU. It leaves out Python, and includes the profiler's own cost "
              "inside the operators.",
    .needs_torch = true,
    .sees_only_the_device = true,
};
