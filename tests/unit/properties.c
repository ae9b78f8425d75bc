/* What must hold of any experiment and any samples, tried on seeded random ones. */
#include "analyze/analyze.h"
#include "experiment/baseline.h"
#include "experiment/expand.h"
#include "measure/shard.h"
#include "stats/describe.h"
#include "support/simulate.h"
#include "support/unit.h"
#include "util/random.h"

enum { TRIALS = 300, MOST_AXES = 4 };

struct sweep {
    const char *key;
    int64_t first, step, count;
};

static int64_t between(uint64_t *state, int64_t low, int64_t high)
{
    return low + (int64_t)random_below(state, (uint64_t)(high - low + 1));
}

/* Some axes in a random order, each written as a range or as a list. */
static size_t random_experiment(uint64_t *state, struct sweep *sweeps, struct run *run)
{
    static const char *const axes[] = {"batch",   "stride",       "dilation",
                                       "refresh", "ops_per_iter", "threads"};
    size_t order[] = {0, 1, 2, 3, 4, 5}, count = (size_t)between(state, 1, MOST_AXES);
    struct buffer text = {0};
    struct document document = {0};
    struct where where;
    struct error err;
    const char *note;

    random_shuffle(state, order, COUNT_OF(order));
    buffer_printf(&text, "input = 1x2x%d\nfilters = 3\nkernel = %d\npadding = same\n",
                  (int)between(state, 1, 40), (int)between(state, 1, 6));
    for (size_t i = 0; i < count; i++) {
        struct sweep sweep = sweeps[i] = (struct sweep){axes[order[i]], between(state, 1, 5),
                                                        between(state, 1, 3), between(state, 2, 4)};
        bool range = between(state, 0, 1);

        buffer_printf(&text, "%s = %d", sweep.key, (int)sweep.first);
        if (range)
            buffer_printf(
                &text, "..%d step %d",
                (int)(sweep.first + sweep.step * sweep.count - between(state, 1, sweep.step)),
                (int)sweep.step);
        for (int64_t j = 1; !range && j < sweep.count; j++)
            buffer_printf(&text, ", %d", (int)(sweep.first + sweep.step * j));
        buffer_printf(&text, "\n");
    }
    assert_int_equal(document_parse(&document, "random", buffer_finish(&text), NULL, &err), CX_OK);
    assert_int_equal(expand_document(&document, &(struct placement){0}, run, &where, &err), CX_OK);
    assert_int_equal(baseline_apply(run, where, NULL, &note, &err), CX_OK);
    document_free(&document);
    return count;
}

static int64_t setting_of(const struct settings *settings, const char *key)
{
    const struct layer *layer = settings->layers;

    return text_equal(key, "batch")      ? layer->input.at[0]
           : text_equal(key, "stride")   ? layer->stride.at[0]
           : text_equal(key, "dilation") ? layer->dilation.at[0]
           : text_equal(key, "refresh")  ? settings->refresh
           : text_equal(key, "threads")  ? settings->process.threads
                                         : settings->ops_per_iter;
}

TEST(points_count_through_the_axes_and_same_padding_keeps_the_size)
{
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        uint64_t random = seed;
        struct sweep sweeps[MOST_AXES];
        struct run run = {0};
        size_t axes = random_experiment(&random, sweeps, &run), product = 1;

        for (size_t axis = axes; axis-- > 0; product *= (size_t)sweeps[axis].count) {
            for (size_t i = 0; i < run.point_count; i++) {
                int64_t expected =
                    sweeps[axis].first +
                    sweeps[axis].step * ((int64_t)(i / product) % sweeps[axis].count);
                const struct layer *layer = run.points[i].settings.layers;

                assert_int_equal(setting_of(&run.points[i].settings, sweeps[axis].key), expected);
                assert_int_equal(strtol(run.points[i].axes[axis], NULL, 10), expected);
                assert_int_equal(layer_shape(layer, ROLE_OUTPUT).at[2],
                                 (layer->input.at[2] - 1) / layer->stride.at[0] + 1);
            }
        }
        assert_int_equal(run.point_count, product);
        run_free(&run);
    }
}

TEST(a_pair_differs_in_one_axis_and_lies_in_exactly_one_shard)
{
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        uint64_t random = seed;
        struct sweep sweeps[MOST_AXES];
        struct run run = {0};
        size_t axes = random_experiment(&random, sweeps, &run), *groups = run_groups(&run);

        run.method.replicates = between(&random, 1, 12);
        run.provenance.shards = between(&random, 1, 30);
        int64_t replicate = between(&random, 0, run.method.replicates - 1);
        const struct pair *pair = &run.pairs[random_below(&random, run.pair_count)];
        size_t differing = 0, holders = 0;
        for (size_t axis = 0; axis < axes; axis++)
            differing +=
                run.points[pair->point].axes[axis] != run.points[pair->baseline].axes[axis];
        for (run.provenance.shard = 1; run.provenance.shard <= run.provenance.shards;
             run.provenance.shard++) {
            bool *own = shard_points(&run, groups, replicate);

            assert_int_equal(own[pair->point], own[pair->baseline]);
            holders += own[pair->point];
            free(own);
        }
        assert_int_equal(differing, 1);
        assert_int_equal(holders, 1);
        free(groups);
        run_free(&run);
    }
}

static struct comparison compare(const struct run *run)
{
    struct analysis analysis = {0};

    analyze_run(run, &analysis);
    assert_int_equal(analysis.comparison_count, 1);
    struct comparison comparison = analysis.comparisons[0];
    analysis_free(&analysis);
    return comparison;
}

static void scale_times(struct run *run, int64_t point, double factor)
{
    for (struct visit *visit = run->visits; visit < run->visits + run->visit_count; visit++)
        for (size_t i = 0; visit->point == point && i < visit->count; i++)
            visit->times[i] *= factor;
}

static void assert_ratio(struct estimate actual, double value, double low, double high)
{
    assert_near(actual.value / value, 1, 1e-9);
    assert_near(actual.low / low, 1, 1e-9);
    assert_near(actual.high / high, 1, 1e-9);
}

TEST(a_ratio_scales_with_its_sides_and_inverts_when_they_swap)
{
    static const enum verdict mirrored[] = {[VERDICT_SAME] = VERDICT_SAME,
                                            [VERDICT_SLOWER] = VERDICT_FASTER,
                                            [VERDICT_FASTER] = VERDICT_SLOWER};
    gsl_rng *rng = simulate_generator(1);

    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        uint64_t random = seed;
        struct design design = {
            2,
            (size_t)between(&random, 3, 12),
            (size_t)between(&random, 1, 6),
            (size_t)between(&random, 1, 9),
            {0.03, 0.7, 0.5, 0.02, 0.01, 0.01},
            .statistic = (enum statistic)between(&random, STATISTIC_MEDIAN, STATISTIC_FIRST),
            .ratio = (double)between(&random, 90, 110) / 100};
        struct run run = simulate_run(&design, rng);
        struct comparison first = compare(&run);
        struct estimate ratio = first.ratio;
        struct pair pair = run.pairs[0];

        assert_within(ratio.value, ratio.low, ratio.high);
        run.pairs[0] = (struct pair){pair.baseline, pair.point};
        assert_ratio(compare(&run).ratio, 1 / ratio.value, 1 / ratio.high, 1 / ratio.low);
        assert_int_equal(compare(&run).verdict, mirrored[first.verdict]);
        run.pairs[0] = pair;
        scale_times(&run, pair.point, 3000);
        scale_times(&run, pair.baseline, 1000);
        assert_ratio(compare(&run).ratio, 3 * ratio.value, 3 * ratio.low, 3 * ratio.high);
        run.method.confidence = 0.99;
        assert_true(compare(&run).ratio.high > 3 * ratio.high);
        run_free(&run);
    }
    gsl_rng_free(rng);
}

TEST(summaries_ignore_the_order_and_lie_within_the_values)
{
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        uint64_t random = seed;
        size_t count = (size_t)between(&random, 2, 3000), below = 0, above = 0;
        double *values = NEW(double, count);

        for (size_t i = 0; i < count; i++)
            values[i] = exp((double)between(&random, -20, 20) / 4);
        double median = stats_median(values, count),
               trimmed = stats_trimmed_mean(values, count, 0.25), sd = stats_sd(values, count);
        stats_sort(values, count);
        for (size_t i = 0; i < count; i++) {
            assert_true(!i || values[i - 1] <= values[i]);
            below += values[i] < median;
            above += values[i] > median;
        }
        assert_true(2 * below <= count && 2 * above <= count);
        assert_near(stats_quantile(values, count, 0.5), median, 1e-12 * median);
        assert_near(stats_sd(values, count), sd, 1e-9 * sd + 1e-12);
        assert_within(trimmed, values[0] * (1 - 1e-12), values[count - 1] * (1 + 1e-12));
        free(values);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_count_through_the_axes_and_same_padding_keeps_the_size),
        cmocka_unit_test(a_pair_differs_in_one_axis_and_lies_in_exactly_one_shard),
        cmocka_unit_test(a_ratio_scales_with_its_sides_and_inverts_when_they_swap),
        cmocka_unit_test(summaries_ignore_the_order_and_lie_within_the_values),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
