/* Handles pauses: Ctrl-Z, and the SIGSTOP and SIGCONT with which a scheduler suspends a job. */
#ifndef CX_MEASURE_PAUSE_H
#define CX_MEASURE_PAUSE_H

#include <sys/types.h>

/* From now on the clock counts pauses and leaves them out, and Ctrl-Z also stops the worker. */
void pause_catch(void);
/* Names the process group that Ctrl-Z must stop too. The terminal's signal does not reach workers,
 * since they have their own groups. Only one worker runs at a time. */
void pause_include(pid_t group);
/* Call it when that group has been stopped or has ended. */
void pause_exclude(pid_t group);

#endif
