/* Ctrl-Z, and SIGSTOP followed by SIGCONT, which is how a scheduler suspends a job. */
#ifndef CX_MEASURE_PAUSE_H
#define CX_MEASURE_PAUSE_H

#include <sys/types.h>

/* After this the clock leaves pauses out and counts them, and Ctrl-Z also stops the worker. */
void pause_catch(void);
/* Workers have process groups of their own, which the terminal's signal does not reach. Only one
 * runs at a time, and this names it. */
void pause_include(pid_t group);
/* For a group that has been stopped or has ended. */
void pause_exclude(pid_t group);

#endif
