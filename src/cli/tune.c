#include "tune/tune.h"

#include "cli/cli.h"
#include "util/mem.h"
#include "util/path.h"

static int tune_job(struct job *job, const struct invocation *invocation, bool **chosen,
                    struct error *err)
{
    struct study study = job_study(job, invocation);

    if (path_is_directory(invocation->operand)) {
        error_describe(err, (struct where){.file = invocation->operand},
                       "tune takes a file, and this is a directory");
        return error_hinted(err, CX_EINPUT, "give it the .exp or .py file that was run");
    }
    TRY(job_survey(job, invocation, SURVEY_TO_TUNE, err));
    int rc = tune_run(&study, err);
    *chosen = NEW(bool, job->run.point_count);
    bar_clear(&job->bar);
    if (!study.stored)
        return rc;
    struct error later;
    bool draws = rc == CX_OK && !cli_option(invocation, OPTION_NO_PLOTS);
    int shown = job_present(job, invocation, study.directory, draws ? *chosen : NULL,
                            rc == CX_OK ? err : &later);
    TRY(rc);
    TRY(shown);
    /* A remedy that fails is an answer too, so only the unchanged points must have run. */
    for (const struct point *point = job->run.points;
         point < job->run.points + job->run.point_count; point++)
        if (point->status != STATUS_OK &&
            text_equal(point->axes[job->run.axes.count - 1], NO_REMEDY))
            return job_outcome(job, err);
    return CX_OK;
}

int command_tune(const struct invocation *invocation, struct error *err)
{
    return job_conduct(tune_job, invocation, err);
}
