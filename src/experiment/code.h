/* A Python file of the user's, and its cases. They are found by reading its text, so that a script
 * without any is never run, and a file with a mistake still has its points. */
#ifndef CX_EXPERIMENT_CODE_H
#define CX_EXPERIMENT_CODE_H

#include "experiment/document.h"
#include "model/operations/code.h"

bool code_is_path(const char *path);
int code_load(struct code *code, const char *path, struct error *err);
/* Of the Python name at the start of the text. */
size_t code_name_length(const char *text);
/* Gives the document the code's cases, unless it has the key `call`, whose values are then checked.
 * `code` may be {0}. Anything that the user should know is added to `notes`. */
int code_join(struct document *document, const struct code *code, struct names *notes,
              struct error *err);

#endif
