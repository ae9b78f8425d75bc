/* What a back end can carry out. It lists each key with the values that it can take, and of a key
 * that it does not list it can take only the default. So no back end silently ignores a new key. */
#ifndef CX_MODEL_OFFERS_H
#define CX_MODEL_OFFERS_H

#include "model/settings.h"

#define ANY_VALUE "*"

/* Both are words between spaces: every one of the keys is offered with those values. A choice or a
 * switch should name its values, or one that is added later would pass unnoticed. */
void offers_add(struct facts *offers, const char *keys, const char *values);
/* For a worker written for the first release, which listed only the keys that it restricts. */
void offers_from_restrictions(struct facts *offers, const struct facts *restrictions);
/* CX_EUNSUPPORTED for the first key whose value is not on offer. */
int offers_check(const struct facts *offers, const struct settings *settings, struct error *err);

#endif
