/* Spares each of a test file's cuDNN workers the time that loading cuDNN takes.
 *
 * This is the real worker, linked so that it comes here once it has loaded its libraries. It then
 * listens on the socket $FORK_SERVER, and each fork_client gets a fork of it, which serves with
 * that client's descriptors, working directory and environment. The stand-in must be preloaded. */
#include <dlfcn.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "standin/fork_request.h"
#include "worker/backend.h"

int real_serve(const struct backend_ops *ops) __asm__("__real_worker_serve");
int serve_forks(const struct backend_ops *ops) __asm__("__wrap_worker_serve");

static void call_standin(const char *name)
{
    void (*function)(void);

    *(void **)&function = dlsym(RTLD_DEFAULT, name);
    function();
}

/* The connection stays open, so that the client can see when this process has ended. */
static void take_the_place_of(int client)
{
    static struct fork_request request;
    int descriptors[FORK_DESCRIPTORS];

    fork_request_prepare(&request, sizeof request.environment - 1);
    ssize_t length = recvmsg(client, &request.message, 0);
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&request.message);
    if (length <= 0 || !rights)
        _exit(1);
    memcpy(descriptors, CMSG_DATA(rights), sizeof descriptors);
    if (fchdir(descriptors[0]) != 0)
        _exit(1);
    for (int i = 1; i < FORK_DESCRIPTORS; i++)
        dup2(descriptors[i], i);
    for (int i = 0; i < FORK_DESCRIPTORS; i++)
        close(descriptors[i]);
    clearenv();
    for (char *at = request.environment; at < request.environment + length; at += strlen(at) + 1)
        putenv(at);
    signal(SIGCHLD, SIG_DFL);
    call_standin("standin_read_script");
}

int serve_forks(const struct backend_ops *ops)
{
    struct sockaddr_un address = fork_server_address();
    /* This takes descriptor 3, which each fork replaces by its channel. */
    int listener = socket(AF_UNIX, SOCK_SEQPACKET, 0), client;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, SIG_IGN);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, SOMAXCONN))
        return 1;
    call_standin("standin_warm_up");
    while ((client = accept(listener, NULL, NULL)) >= 0) {
        if (fork() == 0) {
            take_the_place_of(client);
            int status = real_serve(ops);
            /* Not exit: cuDNN's destructors take longer than most tests' visits. */
            call_standin("standin_check_leaks");
            _exit(status);
        }
        close(client);
    }
    return 1;
}
