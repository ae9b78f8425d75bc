/* What a reader of the results needs to know about the host. Nothing here names it. */
#ifndef CX_MEASURE_MACHINE_H
#define CX_MEASURE_MACHINE_H

#include "util/names.h"

/* A fact that the system does not give is left out. */
void machine_describe(struct facts *facts);

#endif
