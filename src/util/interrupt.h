/* Ctrl-C and SIGTERM as a request to stop at the next safe place. */
#ifndef CX_UTIL_INTERRUPT_H
#define CX_UTIL_INTERRUPT_H

#include <stdbool.h>

/* After this the first signal only sets the flag; a second ends the process. */
void interrupt_catch(void);
bool interrupt_requested(void);

#endif
