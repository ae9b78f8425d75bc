/* Commits go to SQLite's write-ahead log on every disk. That only ever appends, so it is cheap and
 * survives a kill at any moment. The log's index is usually a file that is mapped into memory and
 * guarded by byte-range locks, and neither can be trusted between hosts. On a shared disk the index
 * is therefore kept in this process's memory, which SQLite does under locking_mode = EXCLUSIVE
 * (sqlite.org/wal.html, "Use of WAL Without Shared-Memory"). */

/* NOLINTNEXTLINE(bugprone-reserved-identifier): as in SQLite, so the probes make the same calls */
#define _FILE_OFFSET_BITS 64

#include "store/connection.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/table.h"
#include "util/disk.h"
#include "util/mem.h"
#include "util/text.h"

/* SQLite's defaults for the length at which the log is folded into the file, and for a page's
 * size. */
enum { LEAST_LOG_PAGES = 1000, PAGE_BYTES = 4096 };
/* Folding the log into the file makes a reader start again (snapshot.c). A large run takes long to
 * read, so its log may first grow to this share of the file's size. */
static const double LOG_SHARE = 0.5;

/* SQLite never locks the first byte, so nothing but the file system can refuse this. */
static bool can_lock(int fd)
{
    struct flock range = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1};

    return fcntl(fd, F_SETLK, &range) == 0 && fcntl(fd, F_GETLK, &range) == 0;
}

static bool can_map(int fd)
{
    void *mapped = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    return mapped != MAP_FAILED && munmap(mapped, 1) == 0;
}

static int fold_long_log(void *context, sqlite3 *db, const char *name, int log_pages)
{
    struct stat file;

    (void)context;
    if (log_pages >= LEAST_LOG_PAGES && stat(sqlite3_db_filename(db, name), &file) == 0 &&
        (double)log_pages * PAGE_BYTES >= LOG_SHARE * (double)file.st_size)
        sqlite3_wal_checkpoint(db, name);
    return SQLITE_OK;
}

int connection_open(struct connection *connection, const char *file)
{
    int fd = open(file, O_RDWR | O_CLOEXEC);

    *connection = (struct connection){0};
    if (fd < 0)
        return SQLITE_CANTOPEN;
    bool has_locks = can_lock(fd);
    connection->is_shared_disk = !has_locks || !can_map(fd) || !disk_is_local(fd);
    close(fd);
    /* Where there are locks, they keep other programs from folding the log in under this one. */
    int status = sqlite3_open_v2(table_file_name(file), &connection->db, SQLITE_OPEN_READWRITE,
                                 has_locks ? NULL : "unix-none");
    if (status != SQLITE_OK)
        return status;
    table_distrust(connection->db);
    sqlite3_wal_hook(connection->db, fold_long_log, NULL);
    /* A local disk is synced only at the end, so that its work does not disturb a visit. On a
     * shared disk the log must reach the server before it is folded in, or other hosts could see a
     * half-written file. */
    return table_execute(connection->db,
                         connection->is_shared_disk
                             ? "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL; "
                               "PRAGMA journal_mode = WAL"
                             : "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL");
}

int connection_set_durable(const struct connection *connection, bool durable)
{
    if (!connection->is_shared_disk)
        return SQLITE_OK;
    return table_execute(connection->db,
                         durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
}

int connection_close(struct connection *connection)
{
    if (!connection->db)
        return SQLITE_OK;
    int status =
        table_execute(connection->db, "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = DELETE");
    sqlite3_close(connection->db);
    connection->db = NULL;
    return status;
}

void connection_drop(struct connection *connection)
{
    if (connection->db)
        sqlite3_db_config(connection->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(connection->db);
    connection->db = NULL;
}

void connection_remove_logs(const char *file)
{
    static const char *const endings[] = {LOG_ENDING, "-shm", JOURNAL_ENDING};

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        unlink(text_format("%s%s", file, endings[i]));
}
