#include "cli/cli.h"
#include "store/directory.h"
#include "util/mem.h"
#include "util/path.h"

int command_plot(const struct invocation *invocation, struct error *err)
{
    const char *source = directory_of_run(invocation->operand);
    const char *target =
        cli_option(invocation, OPTION_OUTPUT) ? cli_option(invocation, OPTION_OUTPUT) : source;
    struct names drawn = {0};
    struct job job = {0};
    bool *chosen = NULL;
    int rc = job_load(&job, source, err);

    if (rc == CX_OK)
        rc = job_choose_points(&job, invocation, &chosen, err);
    if (rc == CX_OK)
        rc = job_draw(&job, chosen, target, &drawn, err);
    if (rc == CX_OK && !drawn.count)
        rc = error_set(err, CX_EFAIL, "the run in %s has no samples to draw", source);
    for (size_t i = 0; i < drawn.count; i++)
        puts(text_printable(path_join(target, drawn.items[i])));
    names_free(&drawn);
    free(chosen);
    job_close(&job);
    return rc;
}
