/* The key table against the parser, and against the first release. */
#include "support/unit.h"

#include "experiment/binding.h"
#include "model/first_release.h"
#include "model/settings_text.h"
#include "run/run.h"

static struct value parsed(const struct key *key, const char *text)
{
    struct binding binding = {.key = key};
    struct error err;

    if (binding_parse(&binding, text, &(struct scope){0}, &err) != CX_OK)
        fail_msg("%s = %s: %s", key->name, text, err.message);
    struct value first = binding.values ? binding.values[0] : (struct value){0};
    free(binding.values);
    return first;
}

TEST(every_key_has_a_place_and_an_example_that_parses)
{
    EACH_KEY (key) {
        assert_true(key->home != HOME_NONE || key->input_part || key->type == KEY_SHAPES ||
                    key->type == KEY_ARGUMENT);
        assert_non_null(key->summary);
        assert_non_null(key->example);
        assert_true(key->type != KEY_COUNT || key->most > key->least);
        if (key->type != KEY_SHAPES)
            parsed(key, key->example);
    }
}

TEST(a_key_that_is_absent_has_the_value_that_a_file_would_give_it)
{
    EACH_KEY (key) {
        union {
            struct layer layer;
            struct settings settings;
            struct method method;
        } record = {0};

        if (!key->initial)
            continue;
        assert_true(field_assign(&key->field, &record, parsed(key, key->initial).text));
        assert_string_equal(field_text(&key->field, &record),
                            field_text(&key->field, key_defaults(key->home)));
        /* What a control's file says of it reads back as the same value. */
        assert_string_equal(parsed(key, key_text(key, key_defaults(key->home))).text,
                            parsed(key, key->initial).text);
    }
}

TEST(the_first_releases_keys_keep_their_order_and_later_ones_have_a_default)
{
    for (enum key_home home = HOME_LAYER; home < HOME_COUNT; home++) {
        const struct field *field = key_fields(home);

        for (const struct fact *first = first_release_keys(home); first->name; first++, field++) {
            assert_string_equal(field->name, first->name);
            assert_false(field->optional);
        }
        for (; field->name; field++)
            assert_true(field_is_implied(field, key_defaults(home)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_has_a_place_and_an_example_that_parses),
        cmocka_unit_test(a_key_that_is_absent_has_the_value_that_a_file_would_give_it),
        cmocka_unit_test(the_first_releases_keys_keep_their_order_and_later_ones_have_a_default),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
