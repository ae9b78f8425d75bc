#include "support/unit.h"

#include "stats/describe.h"
#include "stats/interval.h"
#include "stats/outliers.h"
#include "util/random.h"
#include "util/units.h"

/* The lines that hold one number and nothing else. */
static size_t read_series(const char *name, double *values, size_t room)
{
    FILE *file = fopen(reference_data(text_format("nist/%s.txt", name)), "r");
    size_t count = 0;

    assert_non_null(file);
    for (char line[256]; count < room && fgets(line, sizeof line, file);)
        count +=
            text_equal(units_scan_number(text_trimmed(line, strlen(line)), &values[count]), "");
    fclose(file);
    return count;
}

TEST(nist_certified_values)
{
    static const struct {
        const char *name;
        size_t count;
        double mean, sd, autocorrelation, tolerance;
    } series[] = {
        {"Lew", 200, -177.435, 277.332168044316, -0.307304800605679, 1e-12},
        {"Lottery", 218, 518.958715596330, 291.699727470969, -0.120948622967393, 1e-12},
        {"Mavro", 50, 2.001856, 0.000429123454003053, 0.937989183438248, 1e-11},
        {"Michelso", 100, 299.8524, 0.0790105478190518, 0.535199668621283, 1e-11},
        {"NumAcc1", 3, 10000002, 1, -0.5, 1e-12},
        {"NumAcc2", 1001, 1.2, 0.1, -0.999, 1e-12},
        {"NumAcc3", 1001, 1000000.2, 0.1, -0.999, 1e-9},
        {"NumAcc4", 1001, 10000000.2, 0.1, -0.999, 1e-8},
        {"PiDigits", 5000, 4.5348, 2.86733906028871, -0.00355099287237972, 1e-12},
    };
    static double values[6000];

    for (size_t i = 0; i < COUNT_OF(series); i++) {
        size_t count = read_series(series[i].name, values, COUNT_OF(values));

        assert_int_equal(count, series[i].count);
        assert_near(stats_mean(values, count) / series[i].mean, 1, 1e-14);
        assert_near(stats_sd(values, count) / series[i].sd, 1, series[i].tolerance);
        assert_near(stats_lag1_autocorrelation(values, count) / series[i].autocorrelation, 1,
                    series[i].tolerance);
    }
}

TEST(esd_finds_rosners_three_masked_outliers)
{
    double values[60];
    size_t count = read_series("rosner", values, COUNT_OF(values));

    stats_sort(values, count);
    struct tails found = stats_outliers_esd(values, count, 10, 0.05);
    assert_int_equal(found.high, 3);
    assert_int_equal(found.low, 0);
    assert_int_equal(stats_outliers_esd(values, count, 2, 0.05).high, 0);
}

TEST(esd_critical_values_match_the_handbook)
{
    assert_near(stats_esd_critical(54, 0.05), 3.15879, 1e-5);
    assert_near(stats_esd_critical(45, 0.05), 3.08542, 1e-5);
}

TEST(both_outlier_tests_see_both_ends_and_spare_constants)
{
    double values[] = {-50, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 60, 70},
           flat[] = {2, 2, 2, 2, 2};
    struct tails esd = stats_outliers_esd(values, 15, 4, 0.05),
                 tukey = stats_outliers_tukey(values, 15);

    assert_true(esd.low == 1 && esd.high == 2 && tukey.low == 1 && tukey.high == 2);
    assert_int_equal(stats_outliers_esd(flat, 5, 2, 0.05).high + stats_outliers_tukey(flat, 5).high,
                     0);
}

TEST(too_few_values_give_no_figure)
{
    double one = 3;

    assert_true(isnan(stats_median(&one, 0)) && isnan(stats_mean(&one, 0)) &&
                isnan(stats_sd(&one, 1)));
    assert_true(isnan(stats_half_width(stats_locate(&one, 1), 0.05)));
}

TEST(the_median_leaves_the_order_alone)
{
    double values[] = {9, 1, 4, 2};

    assert_near(stats_median(values, 4), 3, 0);
    assert_near(stats_trimmed_mean(values, 4, 0.25), 3, 0);
    assert_true(values[0] == 9 && values[3] == 2);
}

TEST(long_arrays_sort_like_short_ones)
{
    static double values[5000];
    uint64_t seed = 1;
    double sum = 0;

    for (size_t i = 0; i < COUNT_OF(values); i++)
        sum += values[i] = ((double)random_below(&seed, 1 << 30) - (1 << 29)) / 64;
    stats_sort(values, COUNT_OF(values));
    for (size_t i = 0; i < COUNT_OF(values); sum -= values[i++])
        assert_true(i == 0 || values[i - 1] <= values[i]);
    assert_near(sum, 0, 0);
}

TEST(intervals_follow_students_table_and_sidak)
{
    double values[] = {1, 2, 3, 4, 5};

    assert_near(stats_half_width(stats_locate(values, 5), 0.05), 2.776445 * sqrt(0.5), 1e-6);
    assert_near(stats_family_alpha(0.95, 1), 0.05, 1e-15);
    assert_near(pow(1 - stats_family_alpha(0.95, 200), 200), 0.95, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nist_certified_values),
        cmocka_unit_test(esd_finds_rosners_three_masked_outliers),
        cmocka_unit_test(esd_critical_values_match_the_handbook),
        cmocka_unit_test(both_outlier_tests_see_both_ends_and_spare_constants),
        cmocka_unit_test(too_few_values_give_no_figure),
        cmocka_unit_test(the_median_leaves_the_order_alone),
        cmocka_unit_test(long_arrays_sort_like_short_ones),
        cmocka_unit_test(intervals_follow_students_table_and_sidak),
    };

    stats_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
