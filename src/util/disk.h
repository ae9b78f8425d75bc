/* What the file system of an open file can be trusted with. */
#ifndef CX_UTIL_DISK_H
#define CX_UTIL_DISK_H

#include <stdbool.h>

/* Whether it is of a kind that only one host can mount. */
bool disk_is_local(int fd);
/* Whether an fcntl lock on it is known to hold against every host that can see the file. */
bool disk_shares_locks(int fd);

#endif
