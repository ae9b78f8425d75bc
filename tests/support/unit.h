/* What every cmocka test needs. */
#ifndef CX_TESTS_UNIT_H
#define CX_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "util/mem.h"
#include "util/path.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka's own comparisons are for integers and single precision. */
#define assert_within(actual, low, high)                                                           \
    do {                                                                                           \
        double checked = (actual);                                                                 \
        if (!(checked >= (low) && checked <= (high)))                                              \
            fail_msg("%s is %.17g, outside %.17g..%.17g", #actual, checked, (double)(low),         \
                     (double)(high));                                                              \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
    assert_within(actual, (expected) - (tolerance), (expected) + (tolerance))

/* A file of the reference data that lies beside the project. Without it the test is skipped. */
static inline const char *reference_data(const char *name)
{
    const char *source = getenv("SOURCE_DIR");
    const char *path = text_format("%s/../shared/data/%s", source ? source : ".", name);

    if (!path_exists(path)) {
        print_message("# skipped: ../shared/data/%s is absent\n", name);
        skip();
    }
    return path;
}

#endif
