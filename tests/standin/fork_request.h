/* What fork_client sends to fork_server: its environment, and with that four descriptors. They are
 * its working directory, its output, its errors and the worker's channel. */
#ifndef CX_TESTS_STANDIN_FORK_REQUEST_H
#define CX_TESTS_STANDIN_FORK_REQUEST_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { FORK_DESCRIPTORS = 4 };

struct fork_request {
    char environment[1 << 17]; /* each NAME=VALUE ends with a zero */
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(FORK_DESCRIPTORS * sizeof(int))];
    struct iovec body;
    struct msghdr message;
};

static inline void fork_request_prepare(struct fork_request *request, size_t environment_bytes)
{
    request->body = (struct iovec){request->environment, environment_bytes};
    request->message = (struct msghdr){.msg_iov = &request->body,
                                       .msg_iovlen = 1,
                                       .msg_control = request->control,
                                       .msg_controllen = sizeof request->control};
}

static inline struct sockaddr_un fork_server_address(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *path = getenv("FORK_SERVER");

    snprintf(address.sun_path, sizeof address.sun_path, "%s", path ? path : "");
    return address;
}

#endif
