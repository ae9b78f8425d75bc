/* Replays the fuzzers' corpus. A file named good-* must be accepted, and none may crash. */
#include <glob.h>

#include "fuzz/targets.h"
#include "support/unit.h"

TEST(every_input_of_every_parser)
{
    for (const char *const *name = fuzz_names; *name; name++) {
        glob_t files;

        assert_int_equal(glob(text_format("%s/tests/fuzz/corpus/%s/*",
                                          getenv("SOURCE_DIR") ? getenv("SOURCE_DIR") : ".", *name),
                              0, NULL, &files),
                         0);
        for (char **path = files.gl_pathv; *path; path++) {
            struct buffer input;
            struct error err;

            assert_int_equal(path_read(*path, 1 << 20, &input, &err), CX_OK);
            if (!fuzz_run(*name, input.data, input.length) && strstr(*path, "/good-"))
                fail_msg("%s was refused", *path);
            free(input.data);
        }
        globfree(&files);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_input_of_every_parser)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
