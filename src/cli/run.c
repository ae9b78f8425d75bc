#include <math.h>

#include "cli/cli.h"
#include "cli/progress.h"

static int run_job(struct job *job, const struct invocation *invocation, bool **chosen,
                   struct error *err)
{
    struct bar bar = {0};
    struct study study = {
        .run = &job->run,
        .crew = &job->crew,
        .directory = cli_option(invocation, OPTION_OUTPUT),
        .origin_ns = invocation->began_ns,
        .show = bar_is_wanted() ? bar_draw : NULL,
        .context = &bar,
    };
    struct error later;

    if (study.show)
        bar_draw(&bar, &(struct progress){"starting the workers", NAN, NAN});
    int surveyed = job_survey(job, invocation, false, err);
    bar_clear(&bar);
    TRY(surveyed);
    TRY(job_choose_points(job, invocation, chosen, err));
    int rc = study_run(&study, err);
    bar_clear(&bar);
    if (!study.stored)
        return rc;

    /* What was finished is shown even after an interruption, whose message then stands. */
    bool draws = rc == CX_OK && !cli_option(invocation, OPTION_NO_PLOTS);
    int shown = job_present(job, invocation, study.directory, draws ? *chosen : NULL,
                            rc == CX_OK ? err : &later);
    TRY(rc);
    TRY(shown);
    return job_outcome(job, err);
}

int command_run(const struct invocation *invocation, struct error *err)
{
    return job_conduct(run_job, invocation, err);
}
