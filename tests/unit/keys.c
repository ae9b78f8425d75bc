/* The key table against the parser, and the identities that are built from it. */
#include "support/unit.h"

#include "experiment/binding.h"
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

/* Stored runs and remembered searches hold digests of these, so a new key must not show here. */
TEST(an_identity_names_only_the_keys_that_are_set_in_name_order)
{
    struct layer layers[] = {layer_default(), layer_default()};
    struct settings settings = settings_default();

    settings.layers = layers;
    settings.layer_count = 2;
    assert_string_equal(settings_identity(&settings), "||||");
    settings_apply(&settings, "threads=2 sync=end dtype=f16 idle=0.5 stride=1x1");
    layers[1].bias = true;
    assert_string_equal(settings_identity(&settings),
                        "threads=2;|dtype=f16;idle=0.5;sync=end;||bias=yes;|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_has_a_place_and_an_example_that_parses),
        cmocka_unit_test(a_key_that_is_absent_has_the_value_that_a_file_would_give_it),
        cmocka_unit_test(an_identity_names_only_the_keys_that_are_set_in_name_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
