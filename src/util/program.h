/* Finds and runs other programs, and quotes their arguments. Only the supervisor has these. */
#ifndef CX_UTIL_PROGRAM_H
#define CX_UTIL_PROGRAM_H

#include "util/error.h"
#include "util/names.h"
#include "util/text.h"

/* Searches PATH; NULL if the program is not there. */
const char *program_find(const char *name);
/* Quotes the word for a POSIX shell, unless it needs no quotes. */
const char *program_quote(const char *word);

/* Runs a program to its end in `directory`, with no shell between. The first argument is looked for
 * on PATH; if it is not there, the result is CX_EUNSUPPORTED. `*said` gets the program's standard
 * output, trimmed. If it fails, the error quotes the last line of its standard error. */
int program_call(const struct names *arguments, const char *directory, const char **said,
                 struct error *err);

#endif
