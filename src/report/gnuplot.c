#include "report/gnuplot.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/script.h"
#include "util/mem.h"
#include "util/path.h"

/* `*said` gets the last line that it printed. */
static int run_gnuplot(const struct names *arguments, const char *directory, const char **said,
                       struct error *err)
{
    char *program =
        path_find_program("gnuplot") ? realpath(path_find_program("gnuplot"), NULL) : NULL;
    posix_spawn_file_actions_t actions;
    int output[2], status = -1;
    pid_t pid;

    *said = "";
    if (!program || pipe2(output, O_CLOEXEC) != 0) {
        free(program);
        return error_set(err, CX_EUNSUPPORTED,
                         "gnuplot is not installed (Debian and Ubuntu: gnuplot-nox)");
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
        return error_set(err, CX_EFAIL, "gnuplot failed: %s",
                         cause    ? strerror(cause)
                         : **said ? *said
                                  : "it gave no reason");
    return CX_OK;
}

int gnuplot_draw(const struct charts *charts, const char *directory, struct error *err)
{
    struct names arguments = {0};
    const char *said;
    int rc = path_make_directories(directory, err);

    /* -d: no start-up file, since one in a run's directory would be a stranger's program. */
    names_split(&arguments, "gnuplot -d", ' ');
    for (size_t i = 0; rc == CX_OK && i < charts->count; i++) {
        const char *name = charts->items[i].name;

        rc = script_write(&charts->items[i], directory, err);
        names_add(&arguments, text_format("%s.gp", name));
        /* gnuplot would write through a link. */
        unlink(path_join(directory, text_format("%s.png", name)));
        unlink(path_join(directory, text_format("%s.svg", name)));
    }
    if (rc == CX_OK && charts->count)
        rc = run_gnuplot(&arguments, directory, &said, err);
    names_free(&arguments);
    return rc;
}

const char *gnuplot_version(void)
{
    struct names arguments = {0};
    struct error ignored;
    const char *said;

    names_split(&arguments, "gnuplot --version", ' ');
    int rc = run_gnuplot(&arguments, ".", &said, &ignored);
    names_free(&arguments);
    return rc == CX_OK ? said : NULL;
}
