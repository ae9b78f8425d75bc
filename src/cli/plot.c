#include "cli/cli.h"
#include "store/claim.h"
#include "store/directory.h"
#include "util/path.h"

static int plot_job(struct job *job, const struct invocation *invocation, bool **chosen,
                    struct error *err)
{
    const char *named = directory_of_run(invocation->operand), *directory = directory_pin(named);
    const char *output = cli_option(invocation, OPTION_OUTPUT);
    const char *target = output ? directory_pin(output) : directory;
    struct names drawn = {0};

    /* Claim the folder before reading the run, so that the run cannot change while it is drawn. */
    if (path_is_directory(target))
        TRY(claim_take(target, err));
    TRY(job_load(job, directory, false, err));
    job_choose_findings(job, invocation);
    TRY(job_choose_points(job, invocation, chosen, err));
    TRY(claim_take(target, err));
    TRY(job_draw(job, *chosen, target, &drawn, err));
    if (!drawn.count)
        return error_set(err, CX_EFAIL, "the run in %s has no samples to draw", directory);
    for (size_t i = 0; i < drawn.count; i++)
        puts(text_printable(
            path_join(output ? output : named, text_format("%s.png", drawn.items[i]))));
    int rc = output ? CX_OK : report_save_page(target, &job->run, &job->analysis, &drawn, err);
    names_free(&drawn);
    return rc;
}

int command_plot(const struct invocation *invocation, struct error *err)
{
    return job_conduct(plot_job, invocation, err);
}
