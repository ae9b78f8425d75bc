#include "cli/cli.h"
#include "import/import.h"
#include "spec/imported.h"
#include "study/study.h"

static int analyze_job(struct job *job, const struct invocation *invocation, bool **chosen,
                       struct error *err)
{
    const char *unit_name = cli_option(invocation, OPTION_UNIT),
               *directory = cli_option(invocation, OPTION_OUTPUT);
    const struct unit *unit = unit_name ? units_find(time_units, unit_name) : NULL;

    if (unit_name && !unit) {
        error_describe(err, (struct where){0}, "--unit cannot be '%s'", unit_name);
        return error_hinted(err, CX_EINPUT, "use ns, us, ms, s, min or h");
    }
    TRY(import_timings(invocation->operand, unit, &job->run, err));
    TRY(imported_apply_settings(&job->run, &invocation->options[OPTION_SET], err));
    TRY(job_choose_points(job, invocation, chosen, err));
    job->run.provenance.command = invocation->command_line;
    TRY(study_store_finished(&job->run, &directory, err));
    TRY(job_present(job, invocation, directory,
                    cli_option(invocation, OPTION_NO_PLOTS) ? NULL : *chosen, err));
    return gate_run(invocation, job, err);
}

int command_analyze(const struct invocation *invocation, struct error *err)
{
    return job_conduct(analyze_job, invocation, err);
}
