#include <math.h>

#include "cli/cli.h"

static void announce(void *bar, bool is_warning, const char *text)
{
    bar_clear(bar);
    cli_say(is_warning ? "warning" : "note", text);
}

static int read_shard(const struct invocation *invocation, struct provenance *provenance,
                      struct error *err)
{
    const char *text = cli_option(invocation, OPTION_SHARD), *rest;
    long shard, shards;

    if (!text)
        return CX_OK;
    if (cli_count("--shard", text, SHARDS_MAX, &shard, &rest, err) != CX_OK || *rest != '/' ||
        cli_count("--shard", rest + 1, SHARDS_MAX, &shards, &rest, err) != CX_OK || *rest ||
        shard > shards) {
        error_describe(err, (struct where){0}, "--shard cannot be '%.40s'", text);
        return error_hinted(err, CX_EINPUT,
                            "write I/N, with I from 1 to N, and N up to the limit of 100,000");
    }
    if (cli_option(invocation, OPTION_FAIL_ON))
        return error_set(err, CX_EINPUT,
                         "a shard has only a part of each comparison, so give --fail-on to merge");
    provenance->shard = shard;
    provenance->shards = shards;
    return CX_OK;
}

struct study job_study(struct job *job, const struct invocation *invocation)
{
    return (struct study){
        .run = &job->run,
        .workers = &job->workers,
        .directory = cli_option(invocation, OPTION_OUTPUT),
        .origin_ns = invocation->began_ns,
        .show = bar_is_wanted() ? bar_draw : NULL,
        .context = &job->bar,
        .resumes = cli_option(invocation, OPTION_RESUME),
        .announce = announce,
    };
}

int job_begin(struct job *job, const struct invocation *invocation, bool **chosen,
              struct error *err)
{
    if (bar_is_wanted())
        bar_draw(&job->bar, &(struct progress){
                                .stage = "starting the workers", .fraction = NAN, .left_s = NAN});
    int rc = job_survey(job, invocation, SURVEY_TO_RUN, err);
    bar_clear(&job->bar);
    TRY(rc);
    TRY(read_shard(invocation, &job->run.provenance, err));
    TRY(gate_check_plan(invocation, &job->run, err));
    return job_choose_points(job, invocation, chosen, err);
}

/* Finished replicates are reported even after an interruption, which remains the error returned. */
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
    TRY(job_outcome(job, err));
    return gate_run(invocation, job, err);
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
    if (cli_option(invocation, OPTION_SLURM))
        return command_submit(invocation, err);
    if (cli_option(invocation, OPTION_SBATCH))
        return error_set(err, CX_EINPUT, "--sbatch needs --slurm N");
    return job_conduct(run_job, invocation, err);
}
