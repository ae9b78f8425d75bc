/* hyperfine --export-json: every run's wall time, one command after the other. */
#include <stdlib.h>

#include "import/builder.h"

/* A parameter scan is drawn along its parameters, provided that they alone tell the commands apart.
 */
static bool parameters_suffice(const json_t *results)
{
    struct lookup seen = {0};
    bool suffice = true;

    for (size_t i = 0; suffice && i < json_array_size(results); i++) {
        const json_t *parameters = json_object_get(json_array_get(results, i), "parameters");
        char *text = json_object_size(parameters) ? json_dumps(parameters, JSON_SORT_KEYS) : NULL;

        suffice = text && lookup_claim(&seen, text_intern(text), i) == i;
        free(text);
    }
    lookup_free(&seen);
    return suffice;
}

static int add_point(struct builder *builder, const json_t *result, bool by_parameters,
                     size_t *point)
{
    json_t *parameters = json_object_get(result, "parameters");
    const char *command = member_text(result, "command");
    size_t before = builder->run->point_count;
    struct facts axes = {0};
    int rc = command ? CX_OK : builder_refuse(builder, "one of hyperfine's results has no command");

    for (void *at = json_object_iter(parameters); by_parameters && at;
         at = json_object_iter_next(parameters, at))
        facts_set(&axes, json_object_iter_key(at),
                  member_text(parameters, json_object_iter_key(at)));
    /* The same command twice is a measurement of the noise, not one longer series. */
    for (size_t again = 0; rc == CX_OK && builder->run->point_count == before; again++) {
        if (!by_parameters || again)
            facts_set(&axes, "command",
                      again ? text_format("%s (%zu)", command, before + again) : command);
        rc = builder_named_point(builder, &axes, point);
    }
    facts_free(&axes);
    return rc;
}

int read_hyperfine(struct builder *builder, const json_t *root)
{
    const json_t *results = json_object_get(root, "results");
    bool by_parameters = parameters_suffice(results);
    double scale = builder_unit(builder, units_find(time_units, "s"));

    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i),
                     *times = json_object_get(result, "times");
        const json_t *codes = json_object_get(result, "exit_codes");
        size_t point = 0;

        TRY(add_point(builder, result, by_parameters, &point));
        for (size_t j = 0; j < json_array_size(codes); j++)
            if (!json_is_number(json_array_get(codes, j)) ||
                json_number_value(json_array_get(codes, j)) != 0)
                builder_note(builder,
                             text_format("'%s' failed in some runs, and their times are included",
                                         member_text(result, "command")));
        if (!json_array_size(times)) {
            builder->run->points[point].given =
                (struct given){0, member_number(result, "mean"), member_number(result, "median"),
                               member_number(result, "stddev")};
            continue;
        }
        size_t visit = builder_visit(builder, point, 0, 0);
        for (size_t j = 0; j < json_array_size(times); j++) {
            const json_t *time = json_array_get(times, j);

            TRY(builder_sample(builder, visit,
                               json_is_number(time) ? scale * json_number_value(time) : -1,
                               (struct where){.file = builder->path}));
        }
    }
    return CX_OK;
}
