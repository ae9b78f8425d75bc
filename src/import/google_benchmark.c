/* Google Benchmark's JSON: a mean for each repetition, and aggregates of those. */
#include <math.h>
#include <string.h>

#include "import/builder.h"

/* Old files have no run_name, and an aggregate's name then ends in _mean or the like. */
static const char *run_name(const json_t *row, const char **aggregate)
{
    static const char *const known[] = {"mean", "median", "stddev", "cv", "BigO", "RMS", NULL};
    const char *name = member_text(row, "name"), *type = member_text(row, "run_type");
    const char *tail = name ? strrchr(name, '_') : NULL;
    bool suffixed = tail && text_find(known, tail + 1) >= 0 && !text_equal(type, "iteration");

    *aggregate = member_text(row, "aggregate_name") ? member_text(row, "aggregate_name")
                 : suffixed                         ? tail + 1
                 : text_equal(type, "aggregate")    ? "other"
                                                    : NULL;
    if (member_text(row, "run_name"))
        return member_text(row, "run_name");
    return suffixed ? text_slice(name, (size_t)(tail - name)) : name;
}

static void note_aggregate(struct given *given, const json_t *row, const char *aggregate,
                           double seconds)
{
    double repetitions = member_number(row, "repetitions");

    if (repetitions >= 1 && repetitions <= SAMPLES_MAX)
        given->count = (int64_t)repetitions;
    if (text_equal(aggregate, "mean"))
        given->mean = seconds;
    else if (text_equal(aggregate, "median"))
        given->median = seconds;
    else if (text_equal(aggregate, "stddev"))
        given->sd = seconds;
}

static int read_row(struct builder *builder, const json_t *row, struct lookup *visits)
{
    const char *aggregate, *name = run_name(row, &aggregate),
                           *unit_name = member_text(row, "time_unit");
    const struct unit *unit = units_find(time_units, unit_name ? unit_name : "ns");
    size_t index;

    if (!name)
        return builder_refuse(builder, "one of the benchmarks has no name");
    if (!unit)
        return builder_refuse(builder,
                              text_format("%s has the unknown time_unit '%s'", name, unit_name));
    if (text_equal(aggregate, "BigO") || text_equal(aggregate, "RMS"))
        return CX_OK;
    TRY(builder_named_point(builder, &(struct facts){&(struct fact){"benchmark", name}, 1},
                            &index));
    struct point *point = &builder->run->points[index];
    double seconds = member_number(row, "real_time") *
                     (builder->unit ? builder_unit(builder, unit) : unit->size);
    bool failed = json_is_true(json_object_get(row, "error_occurred"));

    if (failed || json_is_true(json_object_get(row, "skipped"))) {
        point->status = failed ? STATUS_FAILED : STATUS_UNSUPPORTED;
        point->reason = member_text(row, failed ? "error_message" : "skip_message");
        return CX_OK;
    }
    if (aggregate) {
        note_aggregate(&point->given, row, aggregate, seconds);
        return CX_OK;
    }
    size_t visit = lookup_claim(visits, name, builder->run->visit_count);
    if (visit == builder->run->visit_count)
        builder_visit(builder, index, 0, 0);
    if (isnan(seconds))
        return builder_refuse(builder, text_format("a repetition of %s has no real_time", name));
    return builder_sample(builder, visit, seconds, (struct where){.file = builder->path});
}

int read_google_benchmark(struct builder *builder, const json_t *root)
{
    const json_t *rows = json_object_get(root, "benchmarks");
    struct lookup visits = {0};
    int rc = CX_OK;

    for (size_t i = 0; rc == CX_OK && i < json_array_size(rows); i++)
        rc = read_row(builder, json_array_get(rows, i), &visits);
    if (visits.count)
        builder_note(builder, "each sample is one repetition's mean real_time, which hides "
                              "whatever single calls did");
    lookup_free(&visits);
    return rc;
}
