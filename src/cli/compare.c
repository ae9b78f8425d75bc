#include <math.h>

#include "analyze/between_runs.h"
#include "cli/cli.h"
#include "store/directory.h"
#include "store/store.h"
#include "util/units.h"

static int read_drift(const char *text, double *drift, struct error *err)
{
    double percent;
    const char *rest = text ? units_scan_number(text, &percent) : NULL;

    *drift = NAN;
    if (!text)
        return CX_OK;
    if (!text_equal(rest, "%") || !(percent >= 0 && percent <= 1000))
        return error_set(err, CX_EINPUT,
                         "--drift takes a percentage from 0%% to 1000%%, not '%.40s'", text);
    *drift = 1 + percent / 100;
    return CX_OK;
}

static int compare_runs(const struct job *job, struct run *runs, struct changes *changes,
                        struct error *err)
{
    TRY(read_drift(cli_option(job, OPTION_DRIFT), &changes->drift, err));
    for (size_t i = 0; i < 2; i++) {
        TRY(store_load(directory_of_run(job->operands.items[i]), false, &runs[i], err));
        if (runs[i].state.ending == ENDING_UNFINISHED)
            cli_say("warning", text_format("the run in %s is incomplete", job->operands.items[i]));
    }
    between_runs_compare(changes);
    if (cli_option(job, OPTION_JSON))
        report_changes_json(stdout, changes);
    else
        report_changes(stdout, changes, cli_option(job, OPTION_VERBOSE));
    return gate_changes(job, changes, err);
}

int command_compare(struct job *job, struct error *err)
{
    struct run runs[2] = {0};
    struct changes changes = {.old = &runs[0], .new = &runs[1]};
    int rc = compare_runs(job, runs, &changes, err);

    changes_free(&changes);
    run_free(&runs[0]);
    run_free(&runs[1]);
    return rc;
}
