#include "cli/cli.h"
#include "experiment/imported.h"
#include "import/import.h"

static int read_choices(const struct job *job, struct import_choices *choices, struct error *err)
{
    const char *unit = cli_option(job, OPTION_UNIT), *decimal = cli_option(job, OPTION_DECIMAL);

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
    names_split(&choices->times, text_join(job->options[OPTION_TIME].items, ","), ',');
    names_split(&choices->axes, text_join(job->options[OPTION_BY].items, ","), ',');
    choices->is_gated = cli_option(job, OPTION_FAIL_ON);
    return CX_OK;
}

static int import(struct job *job, struct error *err)
{
    struct import_choices choices = {0};
    const char *reading;
    int rc = read_choices(job, &choices, err);

    if (rc == CX_OK)
        rc = import_timings(job->operand, &choices, &job->run, &reading, err);
    if (rc == CX_OK)
        cli_say("note", reading);
    names_free(&choices.times);
    names_free(&choices.axes);
    return rc;
}

int command_analyze(struct job *job, struct error *err)
{
    TRY(import(job, err));
    TRY(imported_apply_settings(&job->run, &job->options[OPTION_SET], err));
    TRY(job_choose_points(job, err));
    job->run.provenance.command = job->command_line;
    TRY(job_store(job, err));
    TRY(job_present(job, CX_OK, err));
    return gate_run(job, err);
}
