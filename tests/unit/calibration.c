/* Do intervals cover the truth, and do verdicts stay quiet, under noise like a real machine's?
 * Each rate is printed; convexp-method(7) quotes them. */
#include "support/unit.h"

#include "analyze/analyze.h"
#include "analyze/compare.h"
#include "analyze/refresh.h"
#include "study/stopping.h"
#include "support/simulate.h"

static const struct {
    const char *name;
    struct noise noise;
} noises[] = {
    {"heavy tails", {.sd = 0.03, .skew = 1, .spikes = 0.05, .process_sd = 0.005}},
    {"autocorrelation", {.sd = 0.03, .persistence = 0.9, .visit_sd = 0.01, .process_sd = 0.01}},
    {"two speeds", {.sd = 0.03, .slow_share = 0.3, .process_sd = 0.005}},
    {"drift", {.sd = 0.03, .drift = 0.5, .process_sd = 0.005}},
    {"all of them", {0.03, 0.7, 0.5, 0.02, 0.01, 0.01, 0.2, 0.2}},
};

/* The share of runs in which every comparison's interval holds the true ratio. With no effect and a
 * threshold of 0, the rest are the runs with a false verdict. */
static double coverage(const struct design *design, int runs, void (*stop)(struct run *))
{
    gsl_rng *rng = simulate_generator(1);
    double truth = design->ratio > 0 ? design->ratio : 1, covered = 0;

    for (int i = 0; i < runs; i++) {
        struct run run = simulate_run(design, rng);
        struct analysis analysis = {0};
        struct index index;
        bool holds = true;

        if (stop)
            stop(&run);
        index_build(&index, &run);
        compare_pairs(&index, &analysis);
        assert_int_equal(analysis.comparison_count, design->points - 1);
        for (size_t j = 0; j < analysis.comparison_count; j++)
            holds &= analysis.comparisons[j].ratio.low <= truth &&
                     truth <= analysis.comparisons[j].ratio.high;
        covered += holds;
        index_free(&index);
        analysis_free(&analysis);
        run_free(&run);
    }
    gsl_rng_free(rng);
    return covered / runs;
}

static void check_each_noise(const char *what, struct design design, int runs,
                             void (*stop)(struct run *))
{
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        design.noise = noises[i].noise;
        double rate = coverage(&design, runs, stop);
        print_message("# %s, %s: %.1f%%\n", what, noises[i].name, 100 * rate);
        assert_within(rate, 0.93, 1);
    }
}

TEST(ratios_of_medians_are_covered)
{
    check_each_noise("median, 10 replicates", (struct design){2, 10, 6, 5, .ratio = 1.05}, 2000,
                     NULL);
    check_each_noise("median, 5 replicates", (struct design){2, 5, 1, 20, .ratio = 1.05}, 2000,
                     NULL);
}

/* Its pairs are neighbouring calls, not visits. The simulated refresh costs nothing. */
TEST(the_cost_of_a_refresh_is_covered)
{
    enum { RUNS = 2000 };

    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        struct design design = {.points = 1,
                                .replicates = 10,
                                .rounds = 2,
                                .samples = 21,
                                .noise = noises[i].noise,
                                .refresh = 5};
        gsl_rng *rng = simulate_generator(1);
        double covered = 0;

        for (int trial = 0; trial < RUNS; trial++) {
            struct run run = simulate_run(&design, rng);
            struct analysis analysis = {0};
            struct index index;

            index_build(&index, &run);
            refresh_find_costs(&index, &analysis);
            assert_int_equal(analysis.refresh_cost_count, 1);
            covered +=
                analysis.refresh_costs->ratio.low <= 1 && 1 <= analysis.refresh_costs->ratio.high;
            index_free(&index);
            analysis_free(&analysis);
            run_free(&run);
        }
        gsl_rng_free(rng);
        print_message("# refresh, %s: %.1f%%\n", noises[i].name, 100 * covered / RUNS);
        assert_within(covered / RUNS, 0.93, 0.99);
    }
}

TEST(ratios_of_means_are_covered)
{
    check_each_noise("mean",
                     (struct design){2, 10, 4, 10, .statistic = STATISTIC_MEAN, .ratio = 1.05},
                     2000, NULL);
}

static void stop_on_precision(struct run *run)
{
    int64_t available = run->state.finished_replicates;

    run->method.replicates = COUNT_AUTO;
    run->method.precision = 0.015;
    run->method.budget = (double)available;
    run->state = (struct run_state){0};
    while (run->state.ending == ENDING_UNFINISHED)
        run->state.ending = stopping_decide(run, 0, (double)++run->state.finished_replicates, 1);
}

TEST(stopping_on_precision_keeps_the_coverage)
{
    check_each_noise("stopped on precision", (struct design){2, 30, 4, 3}, 1500, stop_on_precision);
}

TEST(a_200_point_sweep_without_an_effect_stays_quiet)
{
    check_each_noise("200 points, no false verdict", (struct design){200, 10, 1, 3}, 600, NULL);
    check_each_noise("20 points in 5 rounds, no false verdict", (struct design){20, 10, 5, 3}, 1000,
                     NULL);
    check_each_noise("200 points by the mean, no false verdict",
                     (struct design){200, 10, 1, 3, .statistic = STATISTIC_MEAN}, 600, NULL);
}

TEST(one_series_with_autocorrelation_is_covered)
{
    static const double persistences[] = {0, 0.5, 0.9};

    for (size_t i = 0; i < COUNT_OF(persistences); i++) {
        double rate =
            coverage(&(struct design){2, 1, 1, 500, {0.03, persistences[i], 0.5}, .imported = true},
                     1000, NULL);

        print_message("# imported series, autocorrelation %.1f: %.1f%%\n", persistences[i],
                      100 * rate);
        assert_within(rate, 0.93, 1);
    }
}

/* The known limit. Both sides have the same mean over processes, but one's is made of rare slow
 * ones. */
TEST(skew_on_one_side_alone_defeats_ten_replicates)
{
    struct design design = {2, 10, 1, 5, {.sd = 0.01}, .one_sided_skew = 0.02};
    double pair = coverage(&design, 2000, NULL);

    design.replicates = 100;
    double longer = coverage(&design, 1000, NULL);
    design.replicates = 10;
    design.points = 200;
    double sweep = coverage(&design, 300, NULL);
    print_message("# one-sided skew, false verdicts: %.1f%% of pairs, %.1f%% with 100 replicates, "
                  "%.1f%% of 200-point sweeps\n",
                  100 * (1 - pair), 100 * (1 - longer), 100 * (1 - sweep));
    assert_within(1 - pair, 0.07, 0.25);
    assert_within(1 - sweep, 0.2, 1);
}

TEST(verdicts_follow_the_interval_and_the_threshold)
{
    static const struct {
        struct estimate ratio;
        enum verdict verdict;
    } cases[] = {
        {{1.02, 1.001, 1.04}, VERDICT_SLOWER},    {{0.98, 0.96, 0.999}, VERDICT_FASTER},
        {{1.005, 1.001, 1.009}, VERDICT_SAME},    {{1.008, 1.001, 1.015}, VERDICT_INCONCLUSIVE},
        {{1.5, 0.99, 2.2}, VERDICT_INCONCLUSIVE}, {{9, NAN, NAN}, VERDICT_INCONCLUSIVE},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(compare_verdict(cases[i].ratio, 0.01), cases[i].verdict);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ratios_of_medians_are_covered),
        cmocka_unit_test(the_cost_of_a_refresh_is_covered),
        cmocka_unit_test(ratios_of_means_are_covered),
        cmocka_unit_test(stopping_on_precision_keeps_the_coverage),
        cmocka_unit_test(a_200_point_sweep_without_an_effect_stays_quiet),
        cmocka_unit_test(one_series_with_autocorrelation_is_covered),
        cmocka_unit_test(skew_on_one_side_alone_defeats_ten_replicates),
        cmocka_unit_test(verdicts_follow_the_interval_and_the_threshold),
    };

    stats_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
