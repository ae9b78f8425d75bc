#include "model/field.h"

#include <inttypes.h>
#include <math.h>

#include "util/dims.h"
#include "util/text.h"
#include "util/units.h"

const struct field *field_find(const struct field *fields, const char *name)
{
    for (; fields->name; fields++)
        if (text_equal(fields->name, name))
            return fields;
    return NULL;
}

const char *field_text(const struct field *field, const void *record)
{
    switch (field->type) {
    case FIELD_INT:
        return text_format("%" PRId64, FIELD_AT(const int64_t, field, record));
    case FIELD_REAL: {
        double real = FIELD_AT(const double, field, record);
        return isnan(real) ? NULL : units_exact(real);
    }
    case FIELD_BOOL:
        return FIELD_AT(const bool, field, record) ? "yes" : "no";
    case FIELD_CHOICE:
        return field->choices[FIELD_AT(const int, field, record)];
    case FIELD_TEXT:
        return FIELD_AT(const char *const, field, record);
    case FIELD_DIMS:
        return dims_text(&FIELD_AT(const struct dims, field, record));
    }
    return NULL;
}

bool field_assign(const struct field *field, void *record, const char *text)
{
    switch (field->type) {
    case FIELD_INT: {
        struct dims one;
        bool valid = text && dims_parse(text, &one) && one.count == 1;
        FIELD_AT(int64_t, field, record) = valid ? one.at[0] : 0;
        return valid;
    }
    case FIELD_REAL: {
        double *real = &FIELD_AT(double, field, record);
        *real = NAN;
        return !text || text_equal(units_scan_number(text, real), "");
    }
    case FIELD_BOOL:
        FIELD_AT(bool, field, record) = text_equal(text, "yes");
        return text_equal(text, "yes") || text_equal(text, "no");
    case FIELD_CHOICE: {
        int choice = text_find(field->choices, text);
        FIELD_AT(int, field, record) = choice < 0 ? 0 : choice;
        return choice >= 0;
    }
    case FIELD_TEXT:
        FIELD_AT(const char *, field, record) = text_intern(text);
        return true;
    case FIELD_DIMS:
        return text && dims_parse(text, &FIELD_AT(struct dims, field, record));
    }
    return false;
}

/* The default of a list of sizes is one number, which serves every dimension. */
static bool all_sizes_are(const struct dims *sizes, int64_t size)
{
    for (int i = 0; i < sizes->count; i++)
        if (sizes->at[i] != size)
            return false;
    return true;
}

bool field_is_default(const struct field *field, const void *record)
{
    const void *defaults = field->defaults;

    switch (field->type) {
    case FIELD_INT:
        return FIELD_AT(const int64_t, field, record) == FIELD_AT(const int64_t, field, defaults);
    case FIELD_REAL:
        return FIELD_AT(const double, field, record) == FIELD_AT(const double, field, defaults);
    case FIELD_DIMS:
        return all_sizes_are(&FIELD_AT(const struct dims, field, record),
                             FIELD_AT(const struct dims, field, defaults).at[0]);
    default:
        return text_equal(field_text(field, record), field_text(field, defaults));
    }
}

const char *fields_identity(const struct field *fields, const void *record)
{
    struct buffer identity = {0};

    for (; fields->name; fields++) {
        if (field_is_default(fields, record))
            continue;
        const char *text = field_text(fields, record);
        buffer_printf(&identity, "%s=%s;", fields->name, text ? text : "");
    }
    /* This marks the end, so that the identities of several records can be joined. */
    buffer_printf(&identity, "|");
    return buffer_finish(&identity);
}
