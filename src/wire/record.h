/* Structs to JSON objects and back, by their field tables. */
#ifndef CX_WIRE_RECORD_H
#define CX_WIRE_RECORD_H

#include <jansson.h>

#include "model/implementation.h"
#include "model/keys.h"
#include "util/error.h"
#include "util/names.h"

/* Adds the fields to `object` and returns it. */
json_t *record_add(json_t *object, const struct field *fields, const void *record);
/* A new object with the keys of that home that a worker with these offers is sent. */
json_t *record_of_offered(enum key_home home, const void *record, const struct facts *offers);
/* A field that is absent keeps its value; members that are no field are passed over. */
int record_take(const json_t *object, const struct field *fields, void *record, struct error *err);
/* As record_take, but a member that is no field is CX_EUNSUPPORTED. */
int record_take_exactly(json_t *object, const struct field *fields, void *record,
                        struct error *err);

/* Adds `libraries` and `kernels`, each null where it is unknown, and `framework`. */
void record_add_implementation(json_t *object, const struct implementation *implementation);
int record_take_implementation(const json_t *object, struct implementation *implementation,
                               struct error *err);

json_t *record_from_text(const char *text);
json_t *record_from_facts(const struct facts *facts);
void record_to_facts(json_t *object, struct facts *facts);

#endif
