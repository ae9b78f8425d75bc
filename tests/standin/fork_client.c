/* Stands for a cuDNN worker: it has fork_server make one, and lasts as long as that does. */
#include <fcntl.h>
#include <unistd.h>

#include "standin/fork_request.h"

int main(void)
{
    static struct fork_request request;
    const int descriptors[FORK_DESCRIPTORS] = {open(".", O_PATH), 1, 2, 3};
    struct sockaddr_un address = fork_server_address();
    int server = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    char *end = request.environment, nothing;

    for (char **variable = environ; *variable; variable++)
        if (strlen(*variable) + 1 <
            sizeof request.environment - (size_t)(end - request.environment))
            end = stpcpy(end, *variable) + 1;
    fork_request_prepare(&request, (size_t)(end - request.environment));
    struct cmsghdr *rights = (struct cmsghdr *)(void *)request.control;
    *rights = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof descriptors),
                               .cmsg_level = SOL_SOCKET,
                               .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), descriptors, sizeof descriptors);
    if (connect(server, (struct sockaddr *)&address, sizeof address) != 0 ||
        sendmsg(server, &request.message, 0) < 0) {
        perror("fork_client");
        return 1;
    }
    return read(server, &nothing, 1) != 0;
}
