/* The case that a point calls, where it runs the user's own code. */
#ifndef CX_EXPERIMENT_ASSEMBLE_CODE_H
#define CX_EXPERIMENT_ASSEMBLE_CODE_H

#include "experiment/variant.h"
#include "model/settings.h"

/* If the variant lacks the key `call`, this only checks that it sets no argument. */
int assemble_code(const struct variant *variant, struct user_case *user_case, struct error *err);

#endif
