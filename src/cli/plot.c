#include "cli/cli.h"
#include "store/claim.h"
#include "store/directory.h"
#include "util/path.h"

int command_plot(struct job *job, struct error *err)
{
    const char *named = directory_of_run(job->operand), *directory = directory_pin(named);
    const char *output = cli_option(job, OPTION_OUTPUT);
    const char *target = output ? directory_pin(output) : directory;

    /* Claim the folder before reading the run, so that the run cannot change while it is drawn. */
    if (path_is_directory(target))
        TRY(claim_take(target, err));
    TRY(job_load(job, directory, false, err));
    job_choose_findings(job);
    TRY(job_choose_points(job, err));
    TRY(claim_take(target, err));
    TRY(job_draw(job, target, err));
    if (!job->figures.count)
        return error_set(err, CX_EFAIL, "the run in %s has no samples to draw", directory);
    for (size_t i = 0; i < job->figures.count; i++)
        puts(text_printable(
            path_join(output ? output : named, text_format("%s.png", job->figures.items[i]))));
    return output ? CX_OK : report_save_page(target, &job->run, &job->analysis, &job->figures, err);
}
