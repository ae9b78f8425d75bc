/* What a back end can carry out. It lists each key with the values that it accepts. Of a key that
 * it does not list it accepts only the default, so no back end can silently ignore a new key. */
#ifndef CX_MODEL_OFFERS_H
#define CX_MODEL_OFFERS_H

#include "model/settings.h"

#define ANY_VALUE "*"

/* Offers each of the keys with those values. Both are lists of words between spaces. For a choice
 * or a switch, name the values: ANY_VALUE would also accept one that is added later. */
void offers_add(struct facts *offers, const char *keys, const char *values);
/* Whether a request to this back end includes the field, which is one of key_fields. It gets the
 * keys that it offers, and those that need no offer. */
bool offers_call_for(const struct facts *offers, const struct field *field, const void *record);
/* CX_EUNSUPPORTED for the first key whose value is not on offer. */
int offers_check(const struct facts *offers, const struct settings *settings, struct error *err);

#endif
