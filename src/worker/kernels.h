/* From a trace's records to the list of kernels that one operation runs. */
#ifndef CX_WORKER_KERNELS_H
#define CX_WORKER_KERNELS_H

#include "model/implementation.h"
#include "timer/trace.h"

/* The part of a symbol that tells a reader what the kernel is: "nchwToNhwcKernel". */
const char *kernels_short_name(const char *symbol);
/* No library says what a kernel is for, so this goes by its short name. */
enum kernel_role kernels_role(const char *name);
/* Adds the trace's kernels, the slowest first. Call it after trace_settle. */
void kernels_list(const struct trace *trace, struct implementation *implementation);

#endif
