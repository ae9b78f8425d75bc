/* Runs another program to its end, with no shell between. */
#ifndef CX_UTIL_PROGRAM_H
#define CX_UTIL_PROGRAM_H

#include "util/error.h"
#include "util/names.h"

/* Runs it in `directory`. The first argument is looked for on PATH; if it is not there, the result
 * is CX_EUNSUPPORTED. `*said` gets the program's standard output, trimmed. If it fails, the error
 * quotes the last line of its standard error. */
int program_call(const struct names *arguments, const char *directory, const char **said,
                 struct error *err);

#endif
