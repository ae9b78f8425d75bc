#include "store/merge.h"

#include "cli/cli.h"

static int merge_job(struct job *job, const struct invocation *invocation, bool **chosen,
                     struct error *err)
{
    struct study study = job_study(job, invocation);
    struct names repairs = {0};
    int rc = merge_shards(&invocation->operands, &job->run, &repairs, err);

    for (size_t i = 0; i < repairs.count; i++)
        cli_say("to finish", repairs.items[i]);
    names_free(&repairs);
    TRY(rc);
    TRY(job_choose_points(job, invocation, chosen, err));
    TRY(study_store_finished(&job->run, &study.directory, err));
    study.stored = true;
    return job_finish(job, invocation, &study, *chosen, CX_OK, err);
}

int command_merge(const struct invocation *invocation, struct error *err)
{
    return job_conduct(merge_job, invocation, err);
}
