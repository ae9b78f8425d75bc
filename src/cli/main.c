#include <errno.h>
#include <signal.h>
#include <string.h>

#include "cli/cli.h"
#include "stats/interval.h"
#include "util/clock.h"

enum { EXIT_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_GATE = 3, EXIT_INTERRUPTED = 130 };

int main(int argc, char **argv)
{
    struct invocation invocation = {.began_ns = clock_now_ns()};
    const struct command *command;
    struct error err = {0};

    /* A dead worker or a closed pipe is an error to report, not the end of this process. */
    signal(SIGPIPE, SIG_IGN);
    stats_init();
    int rc = cli_parse(argc, argv, &command, &invocation, &err);
    if (rc == CX_OK && command)
        rc = command->run(&invocation, &err);
    cli_free(&invocation);
    if ((fflush(stdout) != 0 || ferror(stdout)) && rc == CX_OK) {
        if (errno == EPIPE)
            return EXIT_FAILED;
        rc = error_set(&err, CX_EFAIL, "cannot write to standard output: %s", strerror(errno));
    }
    if (rc == CX_OK)
        return 0;
    error_print(stderr, &err);
    return rc == CX_EINPUT         ? EXIT_BAD_INPUT
           : rc == CX_EGATE        ? EXIT_GATE
           : rc == CX_EINTERRUPTED ? EXIT_INTERRUPTED
                                   : EXIT_FAILED;
}
