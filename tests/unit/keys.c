/* The key table against the model that it fills. */
#include "support/unit.h"

#include "model/run.h"
#include "spec/binding.h"

TEST(every_default_and_example_parses)
{
    for (const struct key *key = keys; key < keys + key_count; key++) {
        const char *texts[] = {key->example, key->initial};

        for (size_t i = 0; i < COUNT_OF(texts) && texts[i] && key->type != KEY_SHAPES; i++) {
            struct binding binding = {.key = key};
            struct error err;

            if (binding_parse(&binding, texts[i], &(struct scope){0}, &err) != CX_OK)
                fail_msg("%s = %s: %s", key->name, texts[i], err.message);
            free(binding.values);
        }
        assert_non_null(key->example);
    }
}

TEST(every_key_has_its_field_and_defaults_to_its_first_choice)
{
    for (const struct key *key = keys; key < keys + key_count; key++) {
        const struct field *fields = key->group == GROUP_RUN       ? method_fields
                                     : key->group == GROUP_LAYER   ? layer_fields
                                     : key_belongs_to_process(key) ? process_fields
                                                                   : settings_fields;

        assert_true(key_describes_input(key) || key->type == KEY_SHAPES ||
                    field_find(fields, key->name));
        if (key->type == KEY_CHOICE)
            assert_string_equal(key->initial, key_words(key)[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_default_and_example_parses),
        cmocka_unit_test(every_key_has_its_field_and_defaults_to_its_first_choice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
