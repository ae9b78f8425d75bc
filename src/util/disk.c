#include "util/disk.h"

#include <linux/magic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "util/mem.h"
#include "util/path.h"
#include "util/pattern.h"

/* Linux's header lacks these. */
enum { ZFS = 0x2fc12fc1, LUSTRE = 0x0bd00bd0, GPFS = 0x47504653, CEPH = 0x00c36400 };

static uint32_t kind_of(int fd)
{
    struct statfs disk;

    return fstatfs(fd, &disk) == 0 ? (uint32_t)disk.f_type : 0;
}

bool disk_is_local(int fd)
{
    static const uint32_t kinds[] = {EXT4_SUPER_MAGIC,
                                     XFS_SUPER_MAGIC,
                                     BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC,
                                     TMPFS_MAGIC,
                                     OVERLAYFS_SUPER_MAGIC,
                                     ZFS};
    uint32_t kind = kind_of(fd);

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kind == kinds[i])
            return true;
    return false;
}

/* A line of mountinfo has the device as its third word, and the options as its last (proc(5)). */
static bool is_mounted_with(int fd, const char *option)
{
    SCOPED(buffer) mounts = {0};
    struct error ignored;
    struct stat file;

    return fstat(fd, &file) == 0 &&
           path_read("/proc/self/mountinfo", SIZE_MAX, &mounts, &ignored) == CX_OK &&
           pattern_find(text_format("(*LF)(?m)^\\d+ \\d+ %u:%u .*[ ,]%s(,[^ \\n]*)?$",
                                    major(file.st_dev), minor(file.st_dev), option),
                        mounts.data, mounts.length);
}

/* A lock that stays within one host is granted just like one that does not, so trying it tells
 * nothing. Only the kind of file system and its options do. */
bool disk_shares_locks(int fd)
{
    switch (kind_of(fd)) {
    case NFS_SUPER_MAGIC:
        /* local_lock=flock keeps only the other kind of lock within the host. */
        return is_mounted_with(fd, "local_lock=none") || is_mounted_with(fd, "local_lock=flock");
    case LUSTRE:
        return is_mounted_with(fd, "flock");
    case GPFS:
    case CEPH:
        return true;
    default:
        return disk_is_local(fd);
    }
}
