#include "util/program.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/path.h"

int program_call(const struct names *arguments, const char *directory, const char **said,
                 struct error *err)
{
    const char *name = arguments->items[0];
    char *program = path_find_program(name) ? realpath(path_find_program(name), NULL) : NULL;
    posix_spawn_file_actions_t actions;
    int output[2], status = -1;
    pid_t pid;

    *said = "";
    if (!program || pipe2(output, O_CLOEXEC) != 0) {
        free(program);
        return error_set(err, CX_EUNSUPPORTED, "%s is not installed", name);
    }
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, directory);
    int cause =
        posix_spawn(&pid, program, &actions, NULL, (char *const *)arguments->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    free(program);
    close(output[1]);

    FILE *stream = fdopen(output[0], "r");
    for (char line[512]; stream && fgets(line, sizeof line, stream);)
        if (*text_trimmed(line, strlen(line)))
            *said = text_trimmed(line, strlen(line));
    if (stream)
        fclose(stream);
    while (!cause && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status != 0)
        return error_set(err, CX_EFAIL, "%s failed: %s", name,
                         cause    ? strerror(cause)
                         : **said ? *said
                                  : "it gave no reason");
    return CX_OK;
}
