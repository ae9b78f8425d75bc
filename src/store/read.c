/* A run file may come from anyone, so nothing in it is trusted. */
#include <math.h>

#include "store/migrate.h"
#include "store/snapshot.h"
#include "store/store.h"
#include "store/table.h"
#include "util/mem.h"
#include "util/path.h"

/* More than any experiment can have. It keeps a damaged file from taking all the memory. */
enum { AXES_MAX = 1024 };
/* A writer seldom spoils a snapshot, so this many failures in a row have another cause. */
enum { MOST_ATTEMPTS = 100 };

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

/* The row is one of `cases`, joined with its source. */
static bool read_case(sqlite3_stmt *row, struct run *run)
{
    static const struct field source_fields[] = {
        FIELD(source, path, TEXT), FIELD(source, text, TEXT), {0}};

    if (!is_point(run, sqlite3_column_int64(row, 0)))
        return false;
    struct settings *settings = &run->points[sqlite3_column_int64(row, 0)].settings;
    return table_read(row, key_fields(HOME_CASE), &settings->user_case) &&
           table_read(row, source_fields, &settings->source) && settings->user_case.call &&
           settings->source.path && settings->source.text && !settings->layer_count;
}

static bool read_pair(sqlite3_stmt *row, struct run *run)
{
    APPEND(run->pairs, run->pair_count, (struct pair){0});
    struct pair *pair = &run->pairs[run->pair_count - 1];
    return table_read(row, pair_fields, pair) && is_point(run, pair->point) &&
           is_point(run, pair->baseline) && pair->parts >= 0 && pair->parts <= LAYERS_MAX &&
           is_point(run, pair->baseline + MAX(pair->parts, 1) - 1);
}

static bool are_finite(const double *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

/* Each series that the visit has must be as long as the others. */
static bool read_series(sqlite3_stmt *row, const struct series *series, struct visit *visit)
{
    int column = 0;
    size_t count;

    while (column < sqlite3_column_count(row) &&
           !text_equal(sqlite3_column_name(row, column), series->member))
        column++;
    if (column == sqlite3_column_count(row) ||
        !(SERIES_SAMPLES(series, visit) = table_read_doubles(row, column, &count)))
        return true;
    visit->count = visit->count ? visit->count : count;
    return count && count == visit->count && are_finite(SERIES_SAMPLES(series, visit), count);
}

static bool read_visit(sqlite3_stmt *row, struct run *run)
{
    APPEND(run->visits, run->visit_count, visit_blank());
    struct visit *visit = &run->visits[run->visit_count - 1];
    EACH_SAMPLED_SERIES (series)
        if (!read_series(row, series, visit))
            return false;
    return table_read(row, visit_place_fields, visit) &&
           table_read(row, visit_measured_fields, visit) && is_point(run, visit->point) &&
           visit->times;
}

static bool read_visit_without_starts(sqlite3_stmt *row, struct run *run)
{
    bool valid = read_visit(row, run);

    free(run->visits[run->visit_count - 1].starts);
    run->visits[run->visit_count - 1].starts = NULL;
    return valid;
}

static bool read_library(sqlite3_stmt *row, struct run *run)
{
    struct library_use library = {0};

    if (!is_point(run, sqlite3_column_int64(row, 0)) ||
        !table_read(row, library_use_fields, &library))
        return false;
    struct implementation *implementation =
        &run->points[sqlite3_column_int64(row, 0)].implementation;
    APPEND(implementation->libraries, implementation->library_count, library);
    return true;
}

static bool read_kernel(sqlite3_stmt *row, struct run *run)
{
    struct kernel_use kernel = {0};

    if (!is_point(run, sqlite3_column_int64(row, 0)) ||
        !table_read(row, kernel_use_fields, &kernel) || !kernel_use_complete(&kernel))
        return false;
    struct implementation *implementation =
        &run->points[sqlite3_column_int64(row, 0)].implementation;
    APPEND(implementation->kernels, implementation->kernel_count, kernel);
    return true;
}

static bool read_explanation(sqlite3_stmt *row, struct run *run)
{
    struct explanation explanation = {0};
    bool valid = table_read(row, explanation_fields, &explanation) &&
                 is_point(run, explanation.point) && explanation.headline &&
                 (explanation.baseline == NO_POINT || is_point(run, explanation.baseline));

    APPEND(run->explanations, run->explanation_count, explanation);
    return valid;
}

/* The explanation to which a row belongs; NULL if there is none. */
static struct explanation *owner_of(sqlite3_stmt *row, struct run *run)
{
    int64_t index = sqlite3_column_int64(row, 1);

    return index >= 0 && (size_t)index < run->explanation_count ? &run->explanations[index] : NULL;
}

static bool read_named_cause(sqlite3_stmt *row, struct run *run)
{
    struct explanation *owner = owner_of(row, run);
    struct named_cause named = {0};

    if (!owner || !table_read(row, named_cause_fields, &named) || !named.cause || !named.text)
        return false;
    APPEND(owner->named, owner->named_count, named);
    return true;
}

static bool read_unnamed_cause(sqlite3_stmt *row, struct run *run)
{
    struct explanation *owner = owner_of(row, run);
    struct unnamed_cause unnamed = {0};

    if (!owner || !table_read(row, unnamed_cause_fields, &unnamed) || !unnamed.cause ||
        !unnamed.reason)
        return false;
    APPEND(owner->unnamed, owner->unnamed_count, unnamed);
    return true;
}

static bool read_control(sqlite3_stmt *row, struct run *run)
{
    struct explanation *owner = owner_of(row, run);
    struct control_result control = {0};

    if (!owner || !table_read(row, control_result_fields, &control) || !control.cause ||
        !control.set)
        return false;
    APPEND(owner->controls, owner->control_count, control);
    return true;
}

static bool read_remedy(sqlite3_stmt *row, struct run *run)
{
    struct remedy remedy = {0};

    if (!table_read(row, remedy_fields, &remedy) || !is_point(run, remedy.point) || !remedy.set)
        return false;
    APPEND(run->remedies, run->remedy_count, remedy);
    return true;
}

static int damaged(const char *path, const char *why, struct error *err)
{
    return error_at(err, CX_EINPUT, (struct where){.file = path}, "this is not a readable run: %s",
                    why);
}

static int read_table(sqlite3 *db, const char *path, const char *table, const char *join,
                      row_reader *read, struct run *run, struct error *err)
{
    sqlite3_stmt *row = NULL;
    int status = sqlite3_prepare_v2(
        db, text_format("SELECT * FROM %s%s ORDER BY %s.rowid", table, join ? join : "", table), -1,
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

static int read_tables(sqlite3 *db, const char *path, bool with_starts, struct run *run,
                       struct error *err)
{
    const struct {
        const char *table;
        row_reader *read;
        const char *join;
    } readers[] = {
        {"method", read_method},
        {"history", read_history},
        {"machine", read_fact},
        {"axes", read_axis},
        {"points", read_point},
        {"point_axes", read_point_axis},
        {"layers", read_layer},
        {"cases", read_case, " LEFT JOIN sources ON sources.id = source"},
        {"libraries", read_library},
        {"kernels", read_kernel},
        {"remedies", read_remedy},
        {"pairs", read_pair},
        {"visits", with_starts ? read_visit : read_visit_without_starts},
        {"explanations", read_explanation},
        {"named_causes", read_named_cause},
        {"unnamed_causes", read_unnamed_cause},
        {"controls", read_control},
    };

    for (size_t i = 0; i < COUNT_OF(readers); i++)
        TRY(read_table(db, path, readers[i].table, readers[i].join, readers[i].read, run, err));
    return run->method.title && run->provenance.release
               ? CX_OK
               : damaged(path, "it ended before it had a plan", err);
}

static int read_run(sqlite3 *db, const char *path, bool with_starts, struct run *run,
                    struct error *err)
{
    int format = table_number(db, "PRAGMA user_version");
    sqlite3 *copy = NULL;

    if (table_number(db, "PRAGMA application_id") != STORE_APPLICATION_ID)
        return damaged(path, "convexp did not write it, or it is damaged", err);
    if (format > STORE_FORMAT) {
        error_describe(err, (struct where){.file = path},
                       "the run has format version %d, and this convexp reads up to %d", format,
                       STORE_FORMAT);
        return error_hinted(err, CX_EINPUT, "open it with a newer convexp");
    }
    int rc = format < STORE_FORMAT ? migrate_copy(db, path, &copy, err) : CX_OK;
    if (rc == CX_OK)
        rc = read_tables(copy ? copy : db, path, with_starts, run, err);
    sqlite3_close(copy);
    return rc;
}

int store_load(const char *directory, bool with_starts, struct run *run, struct error *err)
{
    const char *path = path_join(directory, STORE_FILE);

    if (!path_exists(path)) {
        error_describe(err, (struct where){0}, "there is no %s in %s", STORE_FILE, directory);
        return error_hinted(err, CX_EINPUT, "name a run's directory, such as results/NAME/latest");
    }
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        struct snapshot snapshot;
        int status = snapshot_open(&snapshot, path);
        int rc = status == SQLITE_OK ? read_run(snapshot.db, path, with_starts, run, err)
                                     : damaged(path, sqlite3_errstr(status), err);

        if (snapshot_close(&snapshot))
            return rc;
        run_free(run);
    }
    error_describe(err, (struct where){0}, "%s changes faster than it can be read", path);
    return error_hinted(err, CX_EFAIL, "try again when its writer has finished");
}
