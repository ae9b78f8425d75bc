/* The most memory that a point keeps resident on a CPU, in bytes. NaN where the kernel cannot tell.
 *
 * Layers share a process, so the process's own peak would be that of its hungriest point. A point
 * is therefore given what the process held before its first visit, and what this visit added. */
#ifndef CX_WORKER_RESIDENT_H
#define CX_WORKER_RESIDENT_H

#include <stdbool.h>
#include <stddef.h>

/* Starts the peak again from what is resident now. False if the kernel does not allow that. */
bool resident_reset_peak(void);
/* The same at the start of a visit. The result is for resident_peak. */
double resident_begin(void);
/* `has_own_process` says that the process runs one workload only, so that all it holds counts. */
double resident_peak(double at_begin, bool has_own_process);
/* For memory that convexp keeps for itself from now on, such as the buffer that flushes caches. */
void resident_leave_out(size_t bytes);
/* A fork starts without the pages of the libraries that its parent had loaded. After this call,
 * forks count them all the same, so that their figure is that of a process that started anew. */
void resident_before_fork(void);

#endif
