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
    const void *defaults; /* for a key, a record in which it has its default */
};

/* clang-format off */
#define FIELD(record, member, kind) \
    {.name = #member, .type = FIELD_##kind, .offset = offsetof(struct record, member)}
/* For a member whose name in files and messages is another. */
#define FIELD_AS(text, record, member, kind) \
    {.name = (text), .type = FIELD_##kind, .offset = offsetof(struct record, member)}
#define CHOICE(record, member, names) \
    {.name = #member, .type = FIELD_CHOICE, .offset = offsetof(struct record, member), .choices = (names)}
/* clang-format on */

#define FIELD_AT(type, field, record) (*(type *)((char *)(record) + (field)->offset))

const struct field *field_find(const struct field *fields, const char *name);
/* NULL for an unknown real or an absent text. */
const char *field_text(const struct field *field, const void *record);
/* The inverse of field_text; false if the text is no value of this field. */
bool field_assign(const struct field *field, void *record, const char *text);
/* Only for a field that has `defaults`. */
bool field_is_default(const struct field *field, const void *record);
/* An interned string that is the same for two records of keys exactly when all their values are. It
 * names only the keys that differ from their defaults, so adding a key to convexp does not change
 * the identity of a stored run or of a remembered search. */
const char *fields_identity(const struct field *fields, const void *record);

#endif
