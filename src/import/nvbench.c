/* NVBench's JSON: summaries of the cold runs, and with --jsonbin their samples in files beside it.
 */
#include <endian.h>
#include <math.h>
#include <stdlib.h>

#include "import/builder.h"
#include "util/half.h"
#include "util/path.h"

static const json_t *find_by(const json_t *list, const char *member, const char *wanted)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (text_equal(member_text(json_array_get(list, i), member), wanted))
            return json_array_get(list, i);
    return NULL;
}

static const json_t *entry_of(const json_t *summary, const char *name)
{
    return find_by(json_object_get(summary, "data"), "name", name);
}

static double summary_value(const json_t *summaries, const char *tag)
{
    return member_number(entry_of(find_by(summaries, "tag", tag), "value"), "value");
}

static struct given given_of(const json_t *summaries)
{
    static const char *const sources[][2] = {
        {"cold", "gpu"}, {"cold", "cpu"}, {"cpu_only", "cpu"}, {"batch", "gpu"}};
    struct given given = {.mean = NAN};

    for (size_t i = 0; i < sizeof sources / sizeof *sources && isnan(given.mean); i++) {
        const char *time = text_format("nv/%s/time/%s", sources[i][0], sources[i][1]);
        double count = summary_value(summaries, text_format("nv/%s/sample_size", sources[i][0]));

        given.count = count >= 1 && count <= SAMPLES_MAX ? (int64_t)count : 0;
        given.mean = summary_value(summaries, text_format("%s/mean", time));
        given.median = summary_value(summaries, text_format("%s/median", time));
        given.sd = given.mean * summary_value(summaries, text_format("%s/stdev/relative", time));
    }
    return given;
}

/* The stored name is relative to where NVBench ran; its last two parts are relative to the JSON. */
static int read_samples(struct builder *builder, const json_t *summaries, size_t point)
{
    const char *name =
        member_text(entry_of(find_by(summaries, "hint", "file/sample_times"), "filename"), "value");
    struct buffer bytes;

    if (!name)
        return CX_OK;
    const char *tail = name + strlen(name);
    for (int slashes = 0; tail > name && (slashes += tail[-1] == '/') < 2;)
        tail--;
    const char *path = path_join(path_directory(builder->path), tail + strspn(tail, "/"));
    if (!path_exists(path)) {
        builder_note(builder,
                     "the sample files that it names are not beside it, so its summaries are used");
        return CX_OK;
    }
    TRY(path_read(path, IMPORT_TEXT_MAX, &bytes, builder->err));
    int rc = bytes.length && bytes.length % sizeof(float) == 0
                 ? CX_OK
                 : builder_refuse(builder, text_format("%s is cut short", path));
    size_t visit = builder_visit(builder, point, 0, 0);
    for (size_t at = 0; rc == CX_OK && at < bytes.length; at += sizeof(float)) {
        uint32_t bits;

        memcpy(&bits, bytes.data + at, sizeof bits);
        rc = builder_sample(builder, visit, float_from_bits(le32toh(bits)),
                            (struct where){.file = path});
    }
    free(bytes.data);
    return rc;
}

static int read_state(struct builder *builder, const char *benchmark, const json_t *state)
{
    const json_t *values = json_object_get(state, "axis_values"),
                 *summaries = json_object_get(state, "summaries");
    struct facts axes = {0};
    size_t index;

    facts_set(&axes, "benchmark", benchmark);
    facts_set(&axes, "device",
              isnan(member_number(state, "device")) ? NULL
                                                    : units_exact(member_number(state, "device")));
    for (size_t i = 0; i < json_array_size(values) && i < COLUMNS_MAX; i++) {
        const json_t *value = json_array_get(values, i);

        if (member_text(value, "name"))
            facts_set(&axes, member_text(value, "name"),
                      member_text(value, "value") ? member_text(value, "value")
                                                  : units_exact(member_number(value, "value")));
    }
    int rc = builder_named_point(builder, &axes, &index);
    facts_free(&axes);
    TRY(rc);
    struct point *point = &builder->run->points[index];
    if (json_is_true(json_object_get(state, "is_skipped"))) {
        point->status = STATUS_UNSUPPORTED;
        point->reason = member_text(state, "skip_reason");
        return CX_OK;
    }
    point->given = given_of(summaries);
    return read_samples(builder, summaries, index);
}

int read_nvbench(struct builder *builder, const json_t *root)
{
    const json_t *benchmarks = json_object_get(root, "benchmarks");

    builder_unit(builder, units_find(time_units, "s"));
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i),
                     *states = json_object_get(benchmark, "states");

        for (size_t j = 0; j < json_array_size(states); j++)
            TRY(read_state(builder, member_text(benchmark, "name"), json_array_get(states, j)));
    }
    return CX_OK;
}
