/* The case that a point calls, where it runs the user's own code. */
#ifndef CX_EXPERIMENT_ASSEMBLE_CODE_H
#define CX_EXPERIMENT_ASSEMBLE_CODE_H

#include "experiment/variant.h"
#include "model/settings.h"

/* For a variant that has the key `call`. */
int assemble_code(const struct variant *variant, struct user_case *user_case, struct error *err);
/* For any other. */
int assemble_check_no_arguments(const struct variant *variant, struct error *err);

#endif
