/* A run file may come from anyone, so nothing in it is trusted. */
#include <math.h>

#include "store/store.h"
#include "store/table.h"
#include "util/mem.h"
#include "util/path.h"

/* More than any experiment can have. It keeps a damaged file from taking all the memory. */
enum { AXES_MAX = 1024 };

typedef bool row_reader(sqlite3_stmt *row, struct run *run);

static const char *text_at(sqlite3_stmt *row, int column)
{
    return text_intern((const char *)sqlite3_column_text(row, column));
}

static bool is_point(const struct run *run, int64_t index)
{
    return index >= 0 && (size_t)index < run->point_count;
}

static bool read_method(sqlite3_stmt *row, struct run *run)
{
    const struct method *method = &run->method;

    run->method = *(const struct method *)key_defaults(HOME_METHOD);
    return table_read(row, key_fields(HOME_METHOD), &run->method) && method->title &&
           method->confidence > 0 && method->confidence < 1 && method->threshold >= 0;
}

static bool read_history(sqlite3_stmt *row, struct run *run)
{
    return table_read(row, provenance_fields, &run->provenance) &&
           table_read(row, run_state_fields, &run->state);
}

static bool read_fact(sqlite3_stmt *row, struct run *run)
{
    if (text_at(row, 1))
        facts_set(&run->machine, text_at(row, 1), text_at(row, 2));
    return true;
}

static bool read_axis(sqlite3_stmt *row, struct run *run)
{
    if (!text_at(row, 1) || run->axes.count == AXES_MAX)
        return false;
    names_add(&run->axes, text_at(row, 1));
    return true;
}

static bool read_point(sqlite3_stmt *row, struct run *run)
{
    APPEND(run->points, run->point_count, point_blank());
    struct point *point = &run->points[run->point_count - 1];
    point->settings = settings_default();
    point->axes = NEW(const char *, run->axes.count);
    return sqlite3_column_int64(row, 0) == (int64_t)run->point_count - 1 &&
           run->point_count <= POINTS_MAX && table_read(row, point_fields, point) &&
           table_read(row, key_fields(HOME_PROCESS), &point->settings.process) &&
           table_read(row, key_fields(HOME_SETTINGS), &point->settings);
}

static bool read_point_axis(sqlite3_stmt *row, struct run *run)
{
    int64_t point = sqlite3_column_int64(row, 0), axis = sqlite3_column_int64(row, 1);

    if (!is_point(run, point) || axis < 0 || (size_t)axis >= run->axes.count)
        return false;
    run->points[point].axes[axis] = text_at(row, 2);
    return true;
}

static bool read_layer(sqlite3_stmt *row, struct run *run)
{
    if (!is_point(run, sqlite3_column_int64(row, 0)))
        return false;
    struct settings *settings = &run->points[sqlite3_column_int64(row, 0)].settings;
    APPEND(settings->layers, settings->layer_count, layer_default());
    struct layer *layer = &settings->layers[settings->layer_count - 1];
    bool valid = table_read(row, key_fields(HOME_LAYER), layer);
    layer_spread_defaults(layer);
    return valid;
}

static bool read_pair(sqlite3_stmt *row, struct run *run)
{
    APPEND(run->pairs, run->pair_count, (struct pair){0});
    struct pair *pair = &run->pairs[run->pair_count - 1];
    return table_read(row, pair_fields, pair) && is_point(run, pair->point) &&
           is_point(run, pair->baseline) && pair->parts >= 0 && pair->parts <= LAYERS_MAX &&
           is_point(run, pair->baseline + MAX(pair->parts, 1) - 1);
}

static bool read_visit(sqlite3_stmt *row, struct run *run)
{
    APPEND(run->visits, run->visit_count, visit_blank());
    struct visit *visit = &run->visits[run->visit_count - 1];
    visit->times = table_read_doubles(row, 1, &visit->count);
    for (size_t i = 0; visit->times && i < visit->count; i++)
        if (!isfinite(visit->times[i]))
            return false;
    return table_read(row, visit_place_fields, visit) &&
           table_read(row, visit_measured_fields, visit) && is_point(run, visit->point) &&
           visit->times && visit->count;
}

static bool read_visit_with_starts(sqlite3_stmt *row, struct run *run)
{
    size_t count;

    if (!read_visit(row, run))
        return false;
    struct visit *visit = &run->visits[run->visit_count - 1];
    visit->starts = table_read_doubles(row, 2, &count);
    return !visit->starts || count == visit->count;
}

static bool read_question(sqlite3_stmt *row, struct run *run)
{
    struct question question = {0};
    bool valid = table_read(row, question_fields, &question) && is_point(run, question.point) &&
                 question.headline &&
                 (question.baseline == NO_POINT || is_point(run, question.baseline));

    APPEND(run->inquiry.questions, run->inquiry.question_count, question);
    return valid;
}

static bool is_question(const struct run *run, int64_t index)
{
    return index >= 0 && (size_t)index < run->inquiry.question_count;
}

static bool read_explanation(sqlite3_stmt *row, struct run *run)
{
    struct explanation explanation = {0};
    bool valid = table_read(row, explanation_fields, &explanation) &&
                 is_question(run, explanation.question) && explanation.text;

    APPEND(run->inquiry.explanations, run->inquiry.explanation_count, explanation);
    return valid;
}

static bool read_control(sqlite3_stmt *row, struct run *run)
{
    struct control control = {0};
    bool valid = table_read(row, control_fields, &control) && is_question(run, control.question) &&
                 control.set;

    APPEND(run->inquiry.controls, run->inquiry.control_count, control);
    return valid;
}

static int damaged(const char *path, const char *why, struct error *err)
{
    return error_at(err, CX_EINPUT, (struct where){.file = path}, "this is not a readable run: %s",
                    why);
}

static int read_table(sqlite3 *db, const char *path, const char *table, row_reader *read,
                      struct run *run, struct error *err)
{
    sqlite3_stmt *row = NULL;
    int status = sqlite3_prepare_v2(db, text_format("SELECT * FROM %s ORDER BY rowid", table), -1,
                                    &row, NULL);
    bool valid = true;

    while (valid && (status == SQLITE_OK || status == SQLITE_ROW) &&
           (status = sqlite3_step(row)) == SQLITE_ROW)
        valid = read(row, run);
    int rc = !valid
                 ? damaged(path, text_format("the table %s holds an impossible value", table), err)
             : status != SQLITE_DONE ? damaged(path, sqlite3_errmsg(db), err)
                                     : CX_OK;
    sqlite3_finalize(row);
    return rc;
}

static int read_pragma(sqlite3 *db, const char *name)
{
    sqlite3_stmt *row = NULL;

    sqlite3_prepare_v2(db, text_format("PRAGMA %s", name), -1, &row, NULL);
    int value = row && sqlite3_step(row) == SQLITE_ROW ? sqlite3_column_int(row, 0) : -1;
    sqlite3_finalize(row);
    return value;
}

static int read_run(sqlite3 *db, const char *path, bool with_starts, struct run *run,
                    struct error *err)
{
    const struct {
        const char *table;
        row_reader *read;
    } readers[] = {
        {"method", read_method},
        {"history", read_history},
        {"machine", read_fact},
        {"axes", read_axis},
        {"points", read_point},
        {"point_axes", read_point_axis},
        {"layers", read_layer},
        {"pairs", read_pair},
        {"visits", with_starts ? read_visit_with_starts : read_visit},
    };

    table_distrust(db);
    /* One snapshot, even of a run that is still being written. */
    sqlite3_exec(db, "BEGIN", NULL, NULL, NULL);
    if (read_pragma(db, "application_id") != STORE_APPLICATION_ID)
        return damaged(path, "convexp did not write it, or it is damaged", err);
    int format = read_pragma(db, "user_version");
    if (format > STORE_FORMAT) {
        error_describe(err, (struct where){.file = path},
                       "the run has format version %d, and this convexp reads up to %d", format,
                       STORE_FORMAT);
        return error_hinted(err, CX_EINPUT, "open it with a newer convexp");
    }
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        TRY(read_table(db, path, readers[i].table, readers[i].read, run, err));
    if (run->state.explained) {
        TRY(read_table(db, path, "questions", read_question, run, err));
        TRY(read_table(db, path, "explanations", read_explanation, run, err));
        TRY(read_table(db, path, "controls", read_control, run, err));
    }
    return run->method.title ? CX_OK : damaged(path, "it ended before it had a plan", err);
}

int store_load(const char *directory, bool with_starts, struct run *run, struct error *err)
{
    const char *path = path_join(directory, STORE_FILE);
    sqlite3 *db = NULL;

    if (!path_exists(path)) {
        error_describe(err, (struct where){0}, "there is no %s in %s", STORE_FILE, directory);
        return error_hinted(err, CX_EINPUT, "name a run's directory, such as results/NAME/latest");
    }
    /* A writer that was killed as it closed leaves a journal, which only a writer can undo. */
    int mode =
        path_exists(text_format("%s-journal", path)) ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    int status = sqlite3_open_v2(table_file_name(path), &db, mode, NULL);
    int rc = status == SQLITE_OK ? read_run(db, path, with_starts, run, err)
                                 : damaged(path, sqlite3_errstr(status), err);
    sqlite3_close(db);
    return rc;
}
