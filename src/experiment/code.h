/* The user's Python file and its cases. Cases are found by reading the text, not by running it. So
 * a script with no cases is never run, and a file with a mistake in it still gets its points. */
#ifndef CX_EXPERIMENT_CODE_H
#define CX_EXPERIMENT_CODE_H

#include "experiment/document.h"
#include "model/workload.h"

/* A pattern for one byte of a Python identifier. */
#define NAME_LETTER "[A-Za-z0-9_\\x80-\\xff]"

bool code_is_path(const char *path);
int code_load(struct source *code, const char *path, struct error *err);
/* The length of the Python identifier at the start of the text. */
size_t code_name_length(const char *text);
/* Adds the code's cases to the document. If the document sets `call`, that key's values are checked
 * instead. `code` may be {0}. Anything that the user should know is added to `notes`. */
int code_join(struct document *document, const struct source *code, struct names *notes,
              struct error *err);

#endif
