/* What a back end can carry out. It lists each key with the values that it can take, and of a key
 * that it does not list it can take only the default. So no back end silently ignores a new key. */
#ifndef CX_MODEL_OFFERS_H
#define CX_MODEL_OFFERS_H

#include "model/settings.h"

#define ANY_VALUE "*"

/* Both are words between spaces: every one of the keys is offered with those values. A choice or a
 * switch should name its values, or one that is added later would pass unnoticed. */
void offers_add(struct facts *offers, const char *keys, const char *values);
/* Whether a request to this back end includes the field, which is one of key_fields. It gets the
 * keys that it offers, and those that need no offer. */
bool offers_call_for(const struct facts *offers, const struct field *field, const void *record);
/* CX_EUNSUPPORTED for the first key whose value is not on offer. */
int offers_check(const struct facts *offers, const struct settings *settings, struct error *err);

#endif
