#include "support/simulate.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#include "run/schedule.h"
#include "util/mem.h"
#include "util/text.h"

static const double MOOD_CHANGE = 0.2;

gsl_rng *simulate_generator(unsigned long seed)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_taus2);

    gsl_rng_set(rng, seed);
    return rng;
}

static double normal(gsl_rng *rng)
{
    return gsl_ran_gaussian_ziggurat(rng, 1);
}

/* A normal deviate, bent to the right. Its median stays 0 and its variance 1. */
static double skewed(double deviate, double skew)
{
    return skew > 0 ? expm1(skew * deviate) / sqrt(expm1(skew * skew) * exp(skew * skew)) : deviate;
}

static void fill_visit(struct visit *visit, const struct noise *noise, double level, gsl_rng *rng)
{
    double state = normal(rng);

    for (size_t i = 0; i < visit->count; i++) {
        state = noise->persistence * state +
                sqrt(1 - noise->persistence * noise->persistence) * normal(rng);
        visit->times[i] = 1e-3 * exp(level + noise->sd * skewed(state, noise->skew));
        if (noise->spikes > 0 && gsl_rng_uniform(rng) < noise->spikes)
            visit->times[i] *= gsl_ran_pareto(rng, 2.5, 1.2);
    }
}

static struct run empty_run(const struct design *design, gsl_rng *rng)
{
    struct run run = {
        .method = {.title = "simulated",
                   .seed = (int64_t)gsl_rng_get(rng),
                   .rounds = (int64_t)design->rounds,
                   .statistic = design->statistic ? design->statistic : STATISTIC_MEDIAN,
                   .confidence = 0.95},
        .state =
            {
                .finished_replicates = (int64_t)design->replicates,
                .ending = ENDING_COUNT,
            },
        .provenance = {.source = design->imported ? "a simulation" : NULL},
    };

    names_add(&run.axes, "case");
    for (size_t i = 0; i < design->points; i++) {
        struct point point = point_blank();

        point.status = STATUS_OK;
        point.settings.refresh = design->refresh;
        point.axes = NEW(const char *, 1);
        point.axes[0] = text_format("%zu", i);
        APPEND(run.points, run.point_count, point);
        if (i)
            APPEND(run.pairs, run.pair_count, (struct pair){(int64_t)i, 0, 0});
    }
    return run;
}

struct run simulate_run(const struct design *design, gsl_rng *rng)
{
    const struct noise *noise = &design->noise;
    struct run run = empty_run(design, rng);
    size_t *groups = run_groups(&run), *order = NEW(size_t, design->points);
    double *offsets = NEW(double, design->points),
           total = (double)(design->points * design->replicates * design->rounds);
    bool slow = false;

    for (size_t turn = 0; turn < design->replicates * design->rounds; turn++) {
        struct visit visit = visit_blank();

        visit.replicate = (int64_t)(turn / design->rounds);
        visit.round = (int64_t)(turn % design->rounds);
        for (size_t i = 0; visit.round == 0 && i < design->points; i++)
            offsets[i] = noise->process_sd * skewed(normal(rng), noise->skew) +
                         (i && design->ratio > 0 ? log(design->ratio) : 0) +
                         (i && design->one_sided_skew > 0
                              ? design->one_sided_skew * (exp(normal(rng)) - exp(0.5))
                              : 0);
        schedule_round(&run, groups, visit.replicate, visit.round, order);
        for (size_t i = 0; i < design->points; i++) {
            slow = gsl_rng_uniform(rng) < MOOD_CHANGE ? gsl_rng_uniform(rng) < noise->slow_share
                                                      : slow;
            visit.point = (int64_t)order[i];
            visit.count = design->samples;
            visit.times = NEW(double, design->samples);
            fill_visit(&visit, noise,
                       offsets[order[i]] + noise->visit_sd * normal(rng) + (slow ? log(1.5) : 0) +
                           noise->drift * (double)run.visit_count / total,
                       rng);
            APPEND(run.visits, run.visit_count, visit);
        }
    }
    free(groups);
    free(order);
    free(offsets);
    return run;
}
