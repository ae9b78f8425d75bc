#include "explain/causes.h"

/* clang-format off */
const struct cause_row cause_rows[CAUSE_COUNT - 1] = {
    {CAUSE_WORK, "more work", suspect_work, NULL, observe_work, true,
     "nothing is amiss; compare time per operation, or make the layers the same size."},
    {CAUSE_SUBNORMALS, "subnormal numbers", suspect_subnormals, control_subnormals, observe_subnormals, true,
     "flush subnormals to zero; in PyTorch, torch.set_flush_denormal(True)."},
    {CAUSE_SETUP, "one-time setup", suspect_setup, control_setup, observe_setup, true,
     "create the plan once and keep it, and leave a process's first calls out of the timing."},
    {CAUSE_REORDER, "conversions between layouts", suspect_reorder, control_reorder, observe_reorder, true,
     "convert the weights once, and keep the data in the library's layout from layer to layer."},
    {CAUSE_CLOCKS, "the device's clock rate", suspect_clocks, control_clocks, observe_clocks, true,
     "warm up until the clock settles, and let the device cool between samples or fix its clocks."},
    {CAUSE_CACHE, "what the cache holds", suspect_cache, control_cache, observe_cache, false,
     "time it with the cache as your program leaves it; a tight loop finds everything warm."},
    {CAUSE_IDLE, "the pause before the call", suspect_idle, control_idle, observe_idle, false,
     "keep the processor busy between calls, or time the call after the pause that it really has."},
    {CAUSE_LAUNCH, "the cost of launching and waiting", suspect_launch, control_launch, observe_launch, false,
     "time more calls together; on a GPU, use timer = gated, or replay a CUDA graph."},
    {CAUSE_FRAMEWORK, "the framework, not the library", suspect_framework, control_framework, observe_framework, false,
     "give each call more work, try channels_last, or call the library directly."},
    {CAUSE_THREADS, "threads and their scheduling", suspect_threads, control_threads, observe_threads, false,
     "use no more threads than there are free cores, and pin them; a small layer may do best on one."},
    {CAUSE_PAGE_FAULTS, "new memory, with its page faults", suspect_page_faults, control_page_faults, observe_page_faults, false,
     "reuse buffers, or use an allocator that keeps freed memory, such as jemalloc or tcmalloc."},
    {CAUSE_IMPLEMENTATION, "a different implementation", suspect_implementation, control_implementation, observe_implementation, false,
     "algorithm = each shows every implementation's time; another layout may open a faster one."},
};
/* clang-format on */
