/* Each trial of controls is saved as an experiment file too, so that anyone can run it again.
 * `explain` itself never reads that file. */
#ifndef CX_EXPLAIN_CONTROL_FILE_H
#define CX_EXPLAIN_CONTROL_FILE_H

#include "run/run.h"

/* The text, without the characters that would end a case's heading or start a comment. */
const char *control_file_safe_text(const char *text);
/* Fills in the run's provenance with a file that gives the same method and points, and with the
 * command that runs it. The run's only axis is `case`. */
void control_file_describe(struct run *run);

#endif
