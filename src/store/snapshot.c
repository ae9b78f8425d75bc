/* A reader takes no lock and maps nothing, so it works where a disk offers neither, and can never
 * hold up the writer. It indexes the log as it stands, and later commits only append to that. What
 * would spoil its view is the writer folding the log into the file, or starting the log anew. Both
 * are rare, and both show in the files' headers and times, which are compared afterwards. */
#include "store/snapshot.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/connection.h"
#include "store/table.h"
#include "util/path.h"
#include "util/random.h"

/* The database's header counts its pages, and the log's has numbers that change whenever it starts
 * anew (sqlite.org/fileformat2.html). */
enum { DATABASE_HEADER_BYTES = 100, LOG_HEADER_BYTES = 32 };

/* 0 for a file that is absent or empty. */
static uint64_t digest_of_header(const char *file, size_t bytes, struct stat *status)
{
    char header[DATABASE_HEADER_BYTES];
    int fd = open(file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    *status = (struct stat){0};
    if (fd < 0)
        return 0;
    ssize_t length = fstat(fd, status) == 0 ? read(fd, header, bytes) : 0;
    close(fd);
    return length > 0 ? random_hash(header, (size_t)length) : 0;
}

static uint64_t stamp_of(const char *file, bool *has_log)
{
    struct stat log, database;
    uint64_t stamp = digest_of_header(text_format("%s" LOG_ENDING, file), LOG_HEADER_BYTES, &log);

    *has_log = stamp != 0;
    stamp = random_derive(stamp, digest_of_header(file, DATABASE_HEADER_BYTES, &database));
    const uint64_t marks[] = {database.st_ino, (uint64_t)database.st_size,
                              (uint64_t)database.st_mtim.tv_sec,
                              (uint64_t)database.st_mtim.tv_nsec};
    return random_derive(stamp, random_hash(marks, sizeof marks));
}

static bool copy_file(const char *source, const char *target)
{
    int from = open(source, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int to = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent;

    while ((sent = sendfile(to, from, NULL, INT32_MAX)) > 0)
        continue;
    close(from);
    return close(to) == 0 && sent == 0;
}

/* A program that was killed while it changed the file leaves a journal, from which SQLite undoes
 * the change. A reader must not write, so this is done on a copy, which is deleted once it is open.
 */
static int open_rolled_back_copy(struct snapshot *snapshot)
{
    g_autofree char *folder = g_dir_make_tmp("convexp-XXXXXX", NULL);

    if (!folder)
        return SQLITE_CANTOPEN;
    const char *copy = path_join(folder, "copy.db");
    bool copied = copy_file(text_format("%s" JOURNAL_ENDING, snapshot->file),
                            text_format("%s" JOURNAL_ENDING, copy)) &&
                  copy_file(snapshot->file, copy);
    int status = copied ? sqlite3_open_v2(table_file_name(copy), &snapshot->db,
                                          SQLITE_OPEN_READWRITE, "unix-none")
                        : SQLITE_IOERR;
    if (status == SQLITE_OK) {
        table_distrust(snapshot->db);
        status = table_execute(snapshot->db,
                               "PRAGMA locking_mode = EXCLUSIVE; BEGIN; PRAGMA user_version");
    }
    connection_remove_logs(copy);
    unlink(copy);
    rmdir(folder);
    return status;
}

/* Under this name SQLite reads the file alone, and neither looks for others nor makes any. */
static const char *immutable_uri(const char *file)
{
    g_autofree char *escaped = g_uri_escape_string(file, NULL, FALSE);

    return text_format("file:%s?immutable=1", escaped);
}

int snapshot_open(struct snapshot *snapshot, const char *file)
{
    /* The log lies beside the file itself, not beside a link to it. */
    const char *real = path_absolute(file);
    struct stat journal;
    bool has_log;

    *snapshot = (struct snapshot){.file = real, .stamp = stamp_of(real, &has_log)};
    if (!has_log && stat(text_format("%s" JOURNAL_ENDING, real), &journal) == 0 && journal.st_size)
        return open_rolled_back_copy(snapshot);
    int status =
        sqlite3_open_v2(has_log ? table_file_name(real) : immutable_uri(real), &snapshot->db,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, "unix-none");
    if (status != SQLITE_OK)
        return status;
    table_distrust(snapshot->db);
    /* In exclusive mode SQLite keeps the log's index in memory. It would also fold the log in on
     * closing, which a reader must not do. */
    sqlite3_db_config(snapshot->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return table_execute(snapshot->db, "PRAGMA locking_mode = EXCLUSIVE; BEGIN");
}

bool snapshot_close(struct snapshot *snapshot)
{
    bool has_log;

    sqlite3_close(snapshot->db);
    snapshot->db = NULL;
    return stamp_of(snapshot->file, &has_log) == snapshot->stamp;
}
