/* Chooses what the user is told to try. A change that was measured to make the slow side faster is
 * better advice than a cause's general text. */
#ifndef CX_EXPLAIN_ADVICE_H
#define CX_EXPLAIN_ADVICE_H

#include "explain/control.h"

/* Where there is such a change, it becomes the explanation's only advice. */
void advice_add(struct explanation *explanation, const struct controls *controls);

#endif
