#include "cli/cli.h"
#include "experiment/imported.h"
#include "import/import.h"
#include "study/study.h"

static int read_choices(const struct invocation *invocation, struct import_choices *choices,
                        struct error *err)
{
    const char *unit = cli_option(invocation, OPTION_UNIT),
               *decimal = cli_option(invocation, OPTION_DECIMAL);

    choices->unit = unit ? units_find(time_units, unit) : NULL;
    if (unit && !choices->unit) {
        error_describe(err, (struct where){0}, "--unit cannot be '%s'", unit);
        return error_hinted(err, CX_EINPUT, "use ns, us, ms, s, min or h");
    }
    choices->decimal = text_find(WORDS("point", "."), decimal) >= 0   ? '.'
                       : text_find(WORDS("comma", ","), decimal) >= 0 ? ','
                                                                      : 0;
    if (decimal && !choices->decimal) {
        error_describe(err, (struct where){0}, "--decimal cannot be '%s'", decimal);
        return error_hinted(err, CX_EINPUT, "use point or comma");
    }
    names_split(&choices->times, text_join(invocation->options[OPTION_TIME].items, ","), ',');
    names_split(&choices->axes, text_join(invocation->options[OPTION_BY].items, ","), ',');
    choices->is_gated = cli_option(invocation, OPTION_FAIL_ON);
    return CX_OK;
}

static int import(struct job *job, const struct invocation *invocation, struct error *err)
{
    struct import_choices choices = {0};
    const char *reading;
    int rc = read_choices(invocation, &choices, err);

    if (rc == CX_OK)
        rc = import_timings(invocation->operand, &choices, &job->run, &reading, err);
    if (rc == CX_OK)
        cli_say("note", reading);
    names_free(&choices.times);
    names_free(&choices.axes);
    return rc;
}

static int analyze_job(struct job *job, const struct invocation *invocation, bool **chosen,
                       struct error *err)
{
    const char *directory = cli_option(invocation, OPTION_OUTPUT);

    TRY(import(job, invocation, err));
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
