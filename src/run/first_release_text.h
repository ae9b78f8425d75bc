/* The first release had sentences where there are now records, in its stored runs and in its
 * workers' replies. They are taken apart here, as they are read, and nowhere else. */
#ifndef CX_RUN_FIRST_RELEASE_TEXT_H
#define CX_RUN_FIRST_RELEASE_TEXT_H

#include "run/run.h"

/* Fills in the libraries of a point's implementation from its name, unless it has some. */
void first_release_read_implementation(struct point *point, const struct facts *machine);
/* Adds the causes that the lines "Ruled out: ..." and "Left open: ..." list. */
void first_release_read_remarks(struct explanation *explanation, const char *remarks);

#endif
