/* Where in the user's own code a worker was when it hung or crashed. It cannot reply by then, but
 * Python's faulthandler still prints its stack, on a fatal signal and on SIGUSR1. */
#ifndef CX_MEASURE_WHEREABOUTS_H
#define CX_MEASURE_WHEREABOUTS_H

#include <sys/types.h>

#include "model/operations/code.h"

/* "FILE.py:LINE", from the end of the worker's output. NULL if that shows no such place. */
const char *whereabouts_read(int output_fd, const struct code *code);
/* The same for a worker that is still running, and is about to be killed. */
const char *whereabouts_ask(pid_t worker, int output_fd, const struct code *code);

#endif
