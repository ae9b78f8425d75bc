/* Describes a struct's members once, so that the wire format, the run file and the experiment
 * language can each walk them instead of listing them again. */
#ifndef CX_MODEL_FIELD_H
#define CX_MODEL_FIELD_H

#include <stdbool.h>
#include <stddef.h>

enum field_type {
    FIELD_INT,    /* int64_t */
    FIELD_REAL,   /* double; NaN is "unknown" */
    FIELD_BOOL,   /* bool */
    FIELD_CHOICE, /* an enum, written by name */
    FIELD_TEXT,   /* interned, or NULL */
    FIELD_DIMS,   /* struct dims */
};

/* Tables of these end with a NULL name. */
struct field {
    const char *name;
    enum field_type type;
    size_t offset;
    const char *const *choices;
};

#define FIELD(record, member, kind)                                                                \
    {                                                                                              \
#member, FIELD_##kind, offsetof(struct record, member), NULL                               \
    }
#define CHOICE(record, member, names)                                                              \
    {                                                                                              \
#member, FIELD_CHOICE, offsetof(struct record, member), names                              \
    }

#define FIELD_AT(type, field, record) (*(type *)((char *)(record) + (field)->offset))

const struct field *field_find(const struct field *fields, const char *name);
/* NULL for an unknown real or an absent text. */
const char *field_text(const struct field *field, const void *record);
/* The inverse of field_text; false if the text is no value of this field. */
bool field_assign(const struct field *field, void *record, const char *text);
/* An interned string that is the same for two records exactly when all their fields are. */
const char *fields_identity(const struct field *fields, const void *record);

#endif
