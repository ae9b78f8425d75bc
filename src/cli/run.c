#include "analyze/analyze.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "util/mem.h"
#include "util/path.h"

/* The run is stored by now, so a figure that cannot be drawn costs only a warning. */
static void draw(const struct job *job, const bool *chosen, const char *directory)
{
    struct names drawn = {0};
    struct error why;

    if (job_draw(job, chosen, directory, &drawn, &why) != CX_OK)
        cli_say("warning", text_format("%s; to draw the figures later: convexp plot %s",
                                       why.message, path_shell_quote(directory)));
    else if (drawn.count)
        cli_say("drawn", text_join(drawn.items, ", "));
    names_free(&drawn);
}

static int run_job(struct job *job, const struct invocation *invocation, bool **chosen,
                   struct error *err)
{
    struct bar bar = {0};
    struct study study = {
        .run = &job->run,
        .crew = &job->crew,
        .directory = cli_option(invocation, OPTION_OUTPUT),
        .origin_ns = invocation->began_ns,
        .show = bar_is_wanted() ? bar_draw : NULL,
        .context = &bar,
    };
    struct error later;

    TRY(job_survey(job, invocation, false, err));
    TRY(job_choose_points(job, invocation, chosen, err));
    int rc = study_run(&study, err);
    bar_clear(&bar);
    if (!study.stored)
        return rc;

    analyze_run(&job->run, &job->analysis);
    int saved = report_save(study.directory, &job->run, &job->analysis, rc == CX_OK ? err : &later);
    job_print(job, invocation, report_table);
    cli_say("stored", study.directory);
    TRY(rc);
    TRY(saved);
    if (!cli_option(invocation, OPTION_NO_PLOTS))
        draw(job, *chosen, study.directory);
    return job_outcome(job, err);
}

int command_run(const struct invocation *invocation, struct error *err)
{
    struct job job = {0};
    bool *chosen = NULL;
    int rc = run_job(&job, invocation, &chosen, err);

    free(chosen);
    job_close(&job);
    return rc;
}
