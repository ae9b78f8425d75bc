#include "wire/record.h"

#include <math.h>

#include "model/offers.h"
#include "util/dims.h"
#include "util/mem.h"
#include "util/text.h"

json_t *record_from_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    return string ? string : json_string(text_printable(text));
}

static json_t *encode(const struct field *field, const void *record)
{
    switch (field->type) {
    case FIELD_INT:
        return json_integer(FIELD_AT(const int64_t, field, record));
    case FIELD_REAL: {
        double real = FIELD_AT(const double, field, record);
        return isfinite(real) ? json_real(real) : json_null();
    }
    case FIELD_BOOL:
        return json_boolean(FIELD_AT(const bool, field, record));
    case FIELD_DIMS: {
        const struct dims *dims = &FIELD_AT(const struct dims, field, record);
        json_t *array = json_array();
        for (int i = 0; i < dims->count; i++)
            json_array_append_new(array, json_integer(dims->at[i]));
        return array;
    }
    default:
        return record_from_text(field_text(field, record));
    }
}

json_t *record_add(json_t *object, const struct field *fields, const void *record)
{
    for (; fields->name; fields++)
        json_object_set_new_nocheck(object, fields->name, encode(fields, record));
    return object;
}

json_t *record_of_offered(enum key_home home, const void *record, const struct facts *offers)
{
    json_t *object = json_object();

    for (const struct field *field = key_fields(home); field->name; field++)
        if (offers_call_for(offers, field, record))
            json_object_set_new_nocheck(object, field->name, encode(field, record));
    return object;
}

static bool decode_dims(const json_t *array, struct dims *dims)
{
    bool valid = json_is_array(array) && json_array_size(array) <= DIMS_MAX;

    *dims = (struct dims){.count = valid ? (int)json_array_size(array) : 0};
    for (int i = 0; i < dims->count; i++) {
        const json_t *item = json_array_get(array, (size_t)i);

        valid = valid && json_is_integer(item);
        dims->at[i] = json_integer_value(item);
    }
    return valid;
}

static bool decode(const json_t *value, const struct field *field, void *record)
{
    switch (field->type) {
    case FIELD_INT:
        FIELD_AT(int64_t, field, record) = json_integer_value(value);
        return json_is_integer(value);
    case FIELD_REAL:
        FIELD_AT(double, field, record) = json_is_null(value) ? NAN : json_number_value(value);
        return json_is_null(value) || json_is_number(value);
    case FIELD_BOOL:
        FIELD_AT(bool, field, record) = json_is_true(value);
        return json_is_boolean(value);
    case FIELD_DIMS:
        return decode_dims(value, &FIELD_AT(struct dims, field, record));
    default:
        return (json_is_string(value) || json_is_null(value)) &&
               field_assign(field, record, json_string_value(value));
    }
}

int record_take(const json_t *object, const struct field *fields, void *record, struct error *err)
{
    for (; fields->name; fields++) {
        const json_t *value = json_object_get(object, fields->name);

        if (value && !decode(value, fields, record))
            return error_set(err, CX_EUNSUPPORTED, "unknown value for '%s'", fields->name);
    }
    return CX_OK;
}

int record_take_exactly(json_t *object, const struct field *fields, void *record, struct error *err)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!field_find(fields, json_object_iter_key(at)))
            return error_set(err, CX_EUNSUPPORTED, "unknown key '%s'", json_object_iter_key(at));
    return record_take(object, fields, record, err);
}

void record_add_implementation(json_t *object, const struct implementation *implementation)
{
    json_t *libraries = implementation->library_count ? json_array() : json_null();
    json_t *kernels = implementation->kernel_count ? json_array() : json_null();

    for (size_t i = 0; i < implementation->library_count; i++)
        json_array_append_new(libraries, record_add(json_object(), library_use_fields,
                                                    &implementation->libraries[i]));
    for (size_t i = 0; i < implementation->kernel_count; i++)
        json_array_append_new(
            kernels, record_add(json_object(), kernel_use_fields, &implementation->kernels[i]));
    json_object_set_new(object, "framework", record_from_text(implementation->framework));
    json_object_set_new(object, "libraries", libraries);
    json_object_set_new(object, "kernels", kernels);
}

int record_take_implementation(const json_t *object, struct implementation *implementation,
                               struct error *err)
{
    const json_t *libraries = json_object_get(object, "libraries"),
                 *kernels = json_object_get(object, "kernels");

    implementation->framework =
        text_intern(json_string_value(json_object_get(object, "framework")));
    for (size_t i = 0; i < json_array_size(libraries); i++) {
        struct library_use library = {0};

        TRY(record_take(json_array_get(libraries, i), library_use_fields, &library, err));
        APPEND(implementation->libraries, implementation->library_count, library);
    }
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        struct kernel_use kernel = {.calls = 1};

        TRY(record_take(json_array_get(kernels, i), kernel_use_fields, &kernel, err));
        if (!kernel_use_complete(&kernel))
            return error_set(err, CX_EUNSUPPORTED, "impossible entry in 'kernels'");
        APPEND(implementation->kernels, implementation->kernel_count, kernel);
    }
    return CX_OK;
}

json_t *record_from_facts(const struct facts *facts)
{
    json_t *object = json_object();

    for (size_t i = 0; i < facts->count; i++)
        json_object_set_new(object, facts->items[i].name, record_from_text(facts->items[i].value));
    return object;
}

void record_to_facts(json_t *object, struct facts *facts)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        facts_set(facts, json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
}
