/* Preloaded into convexp, to put it on a node of a cluster. NODE is the host's name. DISK_LACKS
 * lists what the shared disk refuses: `locks`, `maps` or both. If MOUNT is set, the disk is NFS or
 * Lustre with those options, as in "nfs rw,local_lock=all". */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { NFS = 0x6969, LUSTRE = 0x0bd00bd0 };

static bool mentions(const char *variable, const char *word)
{
    const char *text = getenv(variable);

    return text && strstr(text, word);
}

static bool lacks(const char *feature)
{
    return mentions("DISK_LACKS", feature);
}

/* The workers and gnuplot stay on the real machine. */
__attribute__((constructor)) static void spare_children(void)
{
    unsetenv("LD_PRELOAD");
}

int gethostname(char *name, size_t len)
{
    snprintf(name, len, "%s", getenv("NODE") ? getenv("NODE") : "node");
    return 0;
}

int fstatfs(int fildes, struct statfs *buf)
{
    int status = (int)syscall(SYS_fstatfs, fildes, buf);

    if (getenv("MOUNT"))
        buf->f_type = mentions("MOUNT", "lustre") ? LUSTRE : NFS;
    return status;
}

/* The first mount is another device's, whose options must not count. */
FILE *fopen(const char *filename, const char *modes)
{
    static char mounts[1024];
    struct stat here;

    if (strcmp(filename, "/proc/self/mountinfo") != 0 || !getenv("MOUNT") || stat(".", &here) != 0)
        return fopen64(filename, modes);
    snprintf(mounts, sizeof mounts,
             "20 1 999:1 / /home rw - nfs server:/home rw,flock,local_lock=none\n"
             "21 1 %u:%u / /scratch rw - %s\n",
             major(here.st_dev), minor(here.st_dev), getenv("MOUNT"));
    return fmemopen(mounts, strlen(mounts), "r");
}

int fcntl64(int fd, int cmd, ...)
{
    va_list list;

    va_start(list, cmd);
    void *argument = va_arg(list, void *);
    va_end(list);
    bool is_lock = cmd == F_GETLK || cmd == F_SETLK || cmd == F_SETLKW || cmd == F_OFD_SETLK;
    if (is_lock && lacks("locks")) {
        errno = ENOSYS;
        return -1;
    }
    /* Where locks stay within a host, each host gets a byte of its own, by its name's first letter.
     */
    if (cmd == F_OFD_SETLK &&
        (mentions("MOUNT", "local_lock=all") || mentions("MOUNT", "localflock"))) {
        const char *node = getenv("NODE");

        ((struct flock *)argument)->l_start = node ? *node : 0;
        ((struct flock *)argument)->l_len = 1;
    }
    return (int)syscall(SYS_fcntl, fd, cmd, argument);
}

int fcntl(int fd, int cmd, ...) __attribute__((alias("fcntl64")));

void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
    if (!lacks("maps") || !(flags & MAP_SHARED) || fd < 0)
        return mmap(addr, len, prot, flags, fd, offset);
    errno = ENODEV;
    return MAP_FAILED;
}
