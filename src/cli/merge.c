#include "store/merge.h"

#include "cli/cli.h"

int command_merge(struct job *job, struct error *err)
{
    struct names repairs = {0};
    int rc = merge_shards(&job->operands, &job->run, &repairs, err);

    cli_say_all("to finish", &repairs);
    names_free(&repairs);
    TRY(rc);
    TRY(job_choose_points(job, err));
    TRY(job_store(job, err));
    return job_finish(job, CX_OK, err);
}
