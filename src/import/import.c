#include <string.h>
#include <sys/stat.h>

#include "import/builder.h"
#include "util/decode.h"
#include "util/mem.h"

enum { LAST_LINE_BEFORE_JSON = 20 };

/* Google Benchmark writes NaN and Infinity, which JSON lacks. An empty list is as short as the
 * shortest of them, so lines and columns stay as they were, and it is no number either. */
static void blank_non_numbers(char *text)
{
    static const char *const words[] = {"-Infinity", "Infinity", "-NaN", "NaN",
                                        "-nan",      "nan",      "-inf", "inf"};

    for (bool quoted = false; *text; text++) {
        quoted ^= *text == '"';
        text += quoted && *text == '\\' && text[1];
        for (size_t i = 0; !quoted && strchr("-INni", *text) && i < COUNT_OF(words); i++) {
            if (text_starts_with(text, words[i])) {
                memset(text, ' ', strlen(words[i]));
                text[0] = '[';
                text[1] = ']';
            }
        }
    }
}

static int read_json(struct builder *builder, struct buffer *text)
{
    const char **source = &builder->run->provenance.source;
    json_error_t problem;
    int rc;

    if (text->length > IMPORT_JSON_MAX)
        return builder_refuse(builder, "the file is larger than the limit of 64 MiB for JSON");
    blank_non_numbers(text->data);
    json_t *root = json_loads(text->data, JSON_DECODE_INT_AS_REAL, &problem);
    if (!root)
        return error_at(
            builder->err, CX_EINPUT,
            ((struct where){builder->path, MAX(problem.line, 1), MAX(problem.column, 1)}),
            "the JSON is damaged or cut short: %s", problem.text);
    const json_t *benchmarks = json_object_get(root, "benchmarks");
    if (json_is_array(json_object_get(root, "results"))) {
        *source = "hyperfine";
        rc = read_hyperfine(builder, root);
    } else if (json_object_get(json_array_get(benchmarks, 0), "states")) {
        *source = "NVBench";
        rc = read_nvbench(builder, root);
    } else if (json_is_array(benchmarks)) {
        *source = "Google Benchmark";
        rc = read_google_benchmark(builder, root);
    } else {
        rc = builder_refuse(builder,
                            "this JSON is not that of hyperfine, Google Benchmark or NVBench");
    }
    json_decref(root);
    return rc;
}

static int read_any(struct builder *builder, struct buffer *text)
{
    const char *at = text->data;
    bool is_table;

    if (text->data[strspn(text->data, " \t\n")] == '{')
        return read_json(builder, text);
    for (int line = 1; *at && line <= LAST_LINE_BEFORE_JSON; line++) {
        if (*at == '{')
            return error_at(builder->err, CX_EINPUT, ((struct where){builder->path, line, 1}),
                            "JSON starts here, after other text; remove everything around it");
        at += strcspn(at, "\n");
        at += *at == '\n';
    }
    builder->run->provenance.source = "a CSV file";
    TRY(read_table(builder, text->data, &is_table));
    if (is_table)
        return CX_OK;
    builder->run->provenance.source = "a list of numbers";
    return read_list(builder, text->data);
}

/* Samples outrank a summary of them, and a point with neither has nothing to show. */
static int settle_points(struct builder *builder)
{
    struct run *run = builder->run;
    int axis = run_axis(run, "refresh");
    bool *sampled = NEW(bool, run->point_count);

    for (size_t i = 0; i < run->visit_count; i++) {
        sampled[run->visits[i].point] |= run->visits[i].count > 0;
        run->state.finished_replicates =
            MAX(run->state.finished_replicates, run->visits[i].replicate + 1);
    }
    for (size_t i = 0; i < run->point_count; i++) {
        struct point *point = &run->points[i];
        double period;

        if (sampled[i] || !(point->given.mean >= 0 || point->given.median >= 0))
            point->given = point_blank().given;
        if (point->status == STATUS_OK && !sampled[i] && !point_is_summarised(point))
            point->status = STATUS_UNSUPPORTED;
        if (point->status != STATUS_OK && !point->reason)
            point->reason = "the file holds no time for it";
        if (axis >= 0 && point->axes[axis] &&
            text_equal(units_scan_number(point->axes[axis], &period), "") && period >= 1 &&
            period <= SAMPLES_MAX)
            point->settings.refresh = (int64_t)period;
    }
    free(sampled);
    run->state.finished_replicates = MAX(run->state.finished_replicates, 1);
    if (run_count_status(run, STATUS_OK))
        return CX_OK;
    builder_refuse(builder, "the file holds no timings");
    return error_hinted(builder->err, CX_EINPUT,
                        "give a list of numbers, a CSV with a column named time (or time_ms and so "
                        "on), or the JSON of hyperfine, Google Benchmark or NVBench");
}

/* So that JSON beyond its own, smaller limit is refused without being read. A pipe cannot be peeked
 * at. */
static size_t limit_for(const char *path)
{
    struct stat status;
    char start[64] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;

    if (!file)
        return IMPORT_TEXT_MAX;
    bool json = fread(start, 1, sizeof start - 1, file) &&
                start[strspn(start, " \t\r\n\xef\xbb\xbf")] == '{';
    fclose(file);
    return json ? IMPORT_JSON_MAX : IMPORT_TEXT_MAX;
}

int import_timings(const char *path, const struct unit *unit, struct run *run, struct error *err)
{
    bool piped = text_equal(path, "-");
    struct builder builder = {
        .run = run, .path = piped ? "stdin" : text_intern(path), .unit = unit, .err = err};
    struct buffer text;

    TRY(decode_file(piped ? "/dev/stdin" : path, piped ? IMPORT_TEXT_MAX : limit_for(path), &text,
                    err));
    int rc = read_any(&builder, &text);
    free(text.data);
    if (rc == CX_OK)
        rc = settle_points(&builder);
    run->provenance.path = builder.path;
    run->provenance.notes = buffer_finish(&builder.notes);
    run->state.ending = ENDING_COUNT;
    lookup_free(&builder.points);
    return rc;
}
