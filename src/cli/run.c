#include <math.h>

#include "cli/cli.h"

struct study job_study(struct job *job, const struct invocation *invocation)
{
    return (struct study){
        .run = &job->run,
        .crew = &job->crew,
        .directory = cli_option(invocation, OPTION_OUTPUT),
        .origin_ns = invocation->began_ns,
        .show = bar_is_wanted() ? bar_draw : NULL,
        .context = &job->bar,
    };
}

int job_begin(struct job *job, const struct invocation *invocation, bool **chosen,
              struct error *err)
{
    if (bar_is_wanted())
        bar_draw(&job->bar, &(struct progress){"starting the workers", NAN, NAN});
    int rc = job_survey(job, invocation, false, err);
    bar_clear(&job->bar);
    return rc == CX_OK ? job_choose_points(job, invocation, chosen, err) : rc;
}

/* What was finished is shown even after an interruption, whose message then stands. */
int job_finish(struct job *job, const struct invocation *invocation, const struct study *study,
               const bool *chosen, int rc, struct error *err)
{
    struct error later;

    bar_clear(&job->bar);
    if (!study->stored)
        return rc;
    bool draws = rc == CX_OK && !cli_option(invocation, OPTION_NO_PLOTS);
    int shown = job_present(job, invocation, study->directory, draws ? chosen : NULL,
                            rc == CX_OK ? err : &later);
    TRY(rc);
    TRY(shown);
    return job_outcome(job, err);
}

static int run_job(struct job *job, const struct invocation *invocation, bool **chosen,
                   struct error *err)
{
    struct study study = job_study(job, invocation);

    TRY(job_begin(job, invocation, chosen, err));
    int rc = study_run(&study, err);
    return job_finish(job, invocation, &study, *chosen, rc, err);
}

int command_run(const struct invocation *invocation, struct error *err)
{
    return job_conduct(run_job, invocation, err);
}
