/* run --slurm N */
#include "cli/cli.h"
#include "cluster/slurm.h"
#include "report/exports/json_values.h"
#include "store/claim.h"
#include "store/directory.h"
#include "util/mem.h"
#include "util/path.h"
#include "util/program.h"
#include "wire/record.h"

static void list_arguments(const struct invocation *invocation, struct names *run,
                           struct names *merge)
{
    static const enum option for_the_merge[] = {OPTION_FAIL_ON, OPTION_POINT, OPTION_NO_PLOTS};

    for (size_t i = 0; i < invocation->essentials.count; i++)
        names_add(run, invocation->essentials.items[i]);
    names_split(run, "run --", ' ');
    names_add(run, invocation->operand);
    for (size_t i = 0; i < COUNT_OF(for_the_merge); i++) {
        const struct option_row *row = &option_rows[for_the_merge[i]];
        const struct names *values = &invocation->options[for_the_merge[i]];

        for (size_t j = 0; j < values->count; j++)
            names_add(merge, row->argument ? text_format("%s=%s", row->name, values->items[j])
                                           : row->name);
    }
}

static void tell(const struct invocation *invocation, const struct submission *submission)
{
    if (!cli_option(invocation, OPTION_JSON)) {
        printf("The %ld shards are job %s, and their merge is job %s.\nThe run will be in %s, with "
               "the logs under slurm/ there.\n",
               submission->shards, submission->array_job, submission->merge_job,
               text_printable(submission->directory));
        return;
    }
    json_t *root = json_pack("{s:i, s:o, s:s, s:s}", "format", 1, "directory",
                             record_from_text(submission->directory), "array_job",
                             submission->array_job, "merge_job", submission->merge_job);
    json_print(stdout, root);
}

static int submit_job(struct job *job, const struct invocation *invocation, bool **chosen,
                      struct error *err)
{
    struct names run = {0}, merge = {0};
    struct submission submission = {cli_option(invocation, OPTION_OUTPUT), 0, &run, &merge,
                                    &invocation->options[OPTION_SBATCH]};
    bool under_results = !submission.directory;
    const char *rest;

    TRY(cli_count("--slurm", cli_option(invocation, OPTION_SLURM), SHARDS_MAX, &submission.shards,
                  &rest, err));
    if (*rest || cli_option(invocation, OPTION_SHARD) || cli_option(invocation, OPTION_RESUME))
        return error_set(err, CX_EINPUT,
                         "--slurm takes a number of shards, and neither --shard nor --resume");
    if (text_equal(invocation->operand, "-"))
        return error_set(err, CX_EINPUT,
                         "each shard reads the experiment anew, so it must be a file");
    /* Find mistakes in the file before the jobs are queued. This machine may lack the back end. */
    TRY(job_survey(job, invocation, SURVEY_TO_LIST, err));
    TRY(gate_check_plan(invocation, &job->run, err));
    TRY(job_choose_points(job, invocation, chosen, err));
    if (under_results && program_find("sbatch"))
        TRY(directory_create(path_stem(invocation->operand), &submission.directory, err));
    /* Refuse a folder that another command is using, even if it has no run.db yet. The claim is
     * released at once, and the merge job takes it again. */
    if (!under_results && path_is_directory(submission.directory))
        TRY(claim_take(submission.directory, err));
    claim_release_all();
    list_arguments(invocation, &run, &merge);
    int rc = slurm_submit(&submission, err);
    names_free(&run);
    names_free(&merge);
    TRY(rc);
    if (under_results)
        directory_mark_latest(submission.directory);
    tell(invocation, &submission);
    return CX_OK;
}

int command_submit(const struct invocation *invocation, struct error *err)
{
    return job_conduct(submit_job, invocation, err);
}
