/* Whoever creates the lock's file has the lock, and removes the file when it is done. Creating is
 * atomic on a network's disk too, so this part needs no locks from the file system.
 *
 * A holder that is killed leaves its file behind. To tell such a file from a live holder's, the
 * holder also keeps an fcntl lock on it, which ends with the process. But some disks have no such
 * locks, and others keep them within each host. So the file says how far the holder's fcntl lock
 * reaches, and is taken over only by a process whose own has the same reach. In any other case the
 * user must decide. */
#include "util/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/disk.h"
#include "util/mem.h"
#include "util/path.h"
#include "util/program.h"

#define EVERY_HOST "every host"
/* An attempt is repeated only if a holder let go in the middle of it, which is rare. */
enum { MOST_ATTEMPTS = 10 };

struct lock {
    const char *path;
    const char *holder; /* this process, as in "process 4711 on node3" */
    int fd;
};

enum attempt { TAKEN, HELD, PERHAPS_HELD, LET_GO, CANNOT_WRITE };

static const char *host_name(void)
{
    char name[HOST_NAME_MAX + 1] = "";

    gethostname(name, sizeof name - 1);
    return text_printable(*name ? name : "an unnamed host");
}

/* Two hosts may have the same name, but not the same boot. */
static const char *reach_of_locks(int fd)
{
    const char *boot = path_read_line("/proc/sys/kernel/random/boot_id", "");

    return disk_shares_locks(fd) ? EVERY_HOST : text_format("%s %s", host_name(), boot ? boot : "");
}

/* NULL if the file does not say. */
static const char *recorded(const char *path, const char *name)
{
    struct stat file;

    return lstat(path, &file) == 0 && S_ISREG(file.st_mode) ? path_read_line(path, name) : NULL;
}

/* The file is empty if its creator was killed before it could write, or the power failed. */
static bool would_meet_holders_lock(const char *path, const char *reach)
{
    const char *holders = recorded(path, "reach");

    return text_equal(holders ? holders : EVERY_HOST, reach);
}

static bool record_holder(const struct lock *lock, const char *reach)
{
    struct stat directory;

    /* Whoever may write in the directory must be able to take the lock over, whatever the umask. */
    if (stat(path_directory(lock->path), &directory) == 0)
        fchmod(lock->fd, directory.st_mode & DEFFILEMODE);
    return ftruncate(lock->fd, 0) == 0 &&
           dprintf(lock->fd, "holder: %s\nreach: %s\n", lock->holder, reach) > 0 &&
           (disk_is_local(lock->fd) || fsync(lock->fd) == 0);
}

/* The caller closes the descriptor, unless the lock is taken. */
static enum attempt try_to_take(struct lock *lock)
{
    lock->fd = open(lock->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    bool is_new = lock->fd >= 0;

    if (!is_new && errno != EEXIST)
        return CANNOT_WRITE;
    if (!is_new && (lock->fd = open(lock->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC)) < 0)
        return errno == ENOENT ? LET_GO : PERHAPS_HELD;
    const char *reach = reach_of_locks(lock->fd);
    if (!is_new && !would_meet_holders_lock(lock->path, reach))
        return PERHAPS_HELD;
    /* An ordinary fcntl lock would end as soon as lock_is_held closed the file again. */
    if (fcntl(lock->fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0) {
        if (errno == EAGAIN || errno == EACCES)
            return HELD;
        if (!is_new)
            return PERHAPS_HELD;
        reach = "none";
    }
    if (record_holder(lock, reach))
        return lock_is_held(lock) ? TAKEN : LET_GO;
    int cause = errno;
    if (is_new)
        unlink(lock->path);
    errno = cause;
    return CANNOT_WRITE;
}

static int refuse(const char *path, const char *activity, bool is_certain, struct error *err)
{
    const char *holder = recorded(path, "holder");

    error_describe(err, (struct where){0}, "another convexp %s %s%s", is_certain ? "is" : "may be",
                   activity, holder ? text_format(" (%.200s)", text_printable(holder)) : "");
    if (is_certain)
        return error_hinted(err, CX_EINPUT, "wait for it, or give -o another directory");
    return error_hinted(err, CX_EINPUT,
                        "this disk cannot show whether it has ended; if it has, run: rm -r -- %s",
                        program_quote(path));
}

int lock_take(struct lock **out, const char *path, const char *activity, struct error *err)
{
    struct lock lock = {.path = text_intern(path),
                        .holder = text_format("process %ld on %s", (long)getpid(), host_name())};
    enum attempt attempt = LET_GO;
    int cause = 0;

    for (int count = 0; attempt == LET_GO && count < MOST_ATTEMPTS; count++) {
        attempt = try_to_take(&lock);
        cause = errno;
        if (attempt != TAKEN && lock.fd >= 0)
            close(lock.fd);
    }
    *out = attempt == TAKEN ? mem_copy(&lock, 1, sizeof lock) : NULL;
    if (attempt == CANNOT_WRITE)
        return error_set(err, CX_EFAIL, "cannot write %s: %s", path, strerror(cause));
    return *out ? CX_OK : refuse(path, activity, attempt == HELD, err);
}

bool lock_is_held(const struct lock *lock)
{
    errno = 0;
    /* Running out of descriptors says nothing about the lock. */
    return text_equal(recorded(lock->path, "holder"), lock->holder) || errno == EMFILE ||
           errno == ENFILE;
}

void lock_release(struct lock *lock)
{
    if (!lock)
        return;
    if (lock_is_held(lock))
        unlink(lock->path);
    close(lock->fd);
    free(lock);
}
