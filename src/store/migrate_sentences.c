#include "store/migrate_sentences.h"

#include <string.h>

#include "model/implementation.h"
#include "store/table.h"
#include "util/mem.h"
#include "util/text.h"

/* Moves `*text` past the prefix, if it has it. */
static bool skip(const char **text, const char *prefix)
{
    bool found = text_starts_with(*text, prefix);

    *text += found ? strlen(prefix) : 0;
    return found;
}

/* One path, as the PyTorch worker names it: "oneDNN", "native:Slow2d", "generated code". */
static struct library_use path_of_torch(const char *path, const char *torch_version,
                                        const char *onednn_version)
{
    static const struct fact libraries[] = {{"native", "PyTorch"},
                                            {"depthwise", "PyTorch depthwise"},
                                            {"generated", "Inductor"},
                                            {"matrix", "BLAS"}};
    const char *kind = text_slice(path, strcspn(path, ": "));
    struct library_use use = {.library = kind,
                              .algorithm = strpbrk(path, ":(") ? text_intern(path) : NULL};

    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (text_equal(libraries[i].name, kind))
            use.library = libraries[i].value;
    if (text_starts_with(use.library, "PyTorch"))
        use.version = torch_version;
    /* cuDNN's version stays unknown, because that release misread it: 9.19 became 91.9. */
    if (text_equal(use.library, "oneDNN"))
        use.version = onednn_version;
    return use;
}

static int add_library(sqlite3 *db, const char *point, struct library_use use)
{
    return table_execute(
        db, "INSERT INTO libraries (point, library, version, algorithm) VALUES (%Q, %Q, %Q, %Q)",
        point, use.library, use.version, use.algorithm);
}

/* An sqlite3_exec callback. The implementation reads like "compiled pad + oneDNN, then oneDNN", and
 * the worker's version like "PyTorch 2.1". */
static int split_implementation(void *db, int count, char **row, char **names)
{
    const char *point = row[0], *rest = row[1], *worker = row[2], *onednn_version = row[3];
    const char *space = strrchr(worker, ' '), *version = space ? space + 1 : NULL;
    const char *library = space ? text_slice(worker, (size_t)(space - worker)) : worker;
    bool is_torch = text_starts_with(worker, "PyTorch");
    int status = table_execute(db, "UPDATE points SET framework = %Q WHERE id = %Q",
                               is_torch ? "PyTorch" : NULL, point);

    (void)count, (void)names;
    skip(&rest, "compiled ");
    while (rest && status == SQLITE_OK) {
        const char *next = strstr(rest, ", then "),
                   *layer = next ? text_slice(rest, (size_t)(next - rest)) : rest;
        struct library_use use = {.library = library, .version = version, .algorithm = layer};

        if (is_torch && skip(&layer, "pad + "))
            status = add_library(
                db, point,
                (struct library_use){.library = "PyTorch", .version = version, .algorithm = "pad"});
        if (status == SQLITE_OK)
            status = add_library(db, point,
                                 is_torch ? path_of_torch(layer, version, onednn_version) : use);
        rest = next ? next + strlen(", then ") : NULL;
    }
    return status;
}

int migrate_implementations(sqlite3 *db)
{
    static const char *const sql =
        "WITH unsplit AS ("
        "  SELECT id, implementation, backend || coalesce(' in ' || nullif(env, 'default'), '') AS "
        "worker"
        "  FROM points WHERE implementation NOT NULL AND id NOT IN (SELECT point FROM libraries))"
        "SELECT unsplit.id, implementation, version.value, onednn.value FROM unsplit"
        "  JOIN machine AS version ON version.name = worker AND version.value NOT NULL"
        "  LEFT JOIN machine AS onednn ON onednn.name = worker || '.onednn'";

    return sqlite3_exec(db, sql, split_implementation, db, NULL);
}

/* Where the next item of "work (a reason), cache (another)" begins, after the "), ". A reason may
 * hold commas and brackets of its own, so only a cause's name marks the place. */
static const char *next_item(const char *text)
{
    static const char *const causes[] = {
        "work",  "implementation", "subnormals", "cache",  "page_faults", "idle", "threads",
        "setup", "reorder",        "launch",     "clocks", "framework",   NULL};

    while ((text = strstr(text, "), "))) {
        text += strlen("), ");
        size_t length = strcspn(text, " ");
        if (text_starts_with(text + length, " (") &&
            text_find(causes, text_slice(text, length)) >= 0)
            return text;
    }
    return NULL;
}

static int add_causes(sqlite3 *db, const char *question, const char *item, bool ruled_out)
{
    int status = SQLITE_OK;

    while (status == SQLITE_OK && item && strstr(item, " (")) {
        const char *reason = strstr(item, " (") + strlen(" ("), *next = next_item(reason);
        const char *end = next ? next - strlen("), ") : strrchr(reason, ')');

        status =
            table_execute(db, "INSERT INTO unnamed_causes VALUES (NULL, %Q, %Q, %Q, %Q)", question,
                          text_slice(item, strcspn(item, " ")), ruled_out ? "yes" : "no",
                          text_slice(reason, end ? (size_t)(end - reason) : strlen(reason)));
        item = next;
    }
    return status;
}

/* An sqlite3_exec callback. */
static int split_remarks(void *db, int count, char **row, char **names)
{
    struct names lines = {0};
    int status = SQLITE_OK;

    (void)count, (void)names;
    names_split(&lines, row[1], '\n');
    for (size_t i = 0; status == SQLITE_OK && i < lines.count; i++) {
        const char *line = lines.items[i];
        bool ruled_out = skip(&line, "Ruled out: ");

        if (ruled_out || skip(&line, "Left open: "))
            status = add_causes(db, row[0], line, ruled_out);
    }
    names_free(&lines);
    return status;
}

int migrate_remarks(sqlite3 *db)
{
    return sqlite3_exec(db, "SELECT id, remarks FROM questions WHERE remarks NOT NULL",
                        split_remarks, db, NULL);
}
