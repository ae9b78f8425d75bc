/* Finds the line of the user's source at which a worker hung or crashed. The worker cannot reply by
 * then, but Python's faulthandler prints its stack on a fatal signal and on SIGUSR1. */
#ifndef CX_MEASURE_FAULT_LINE_H
#define CX_MEASURE_FAULT_LINE_H

#include <sys/types.h>

#include "model/workload.h"

/* "FILE.py:LINE", from the end of the worker's output. NULL if that shows no such place. */
const char *fault_line_read(int output_fd, const struct source *code);
/* The same for a hung worker that is about to be killed, which is first made to print its stack. */
const char *fault_line_ask(pid_t worker, int output_fd, const struct source *code);

#endif
