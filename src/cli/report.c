#include "cli/cli.h"
#include "store/directory.h"

int command_report(const struct invocation *invocation, struct error *err)
{
    struct job job = {0};
    int rc = job_load(&job, directory_of_run(invocation->operand),
                      cli_option(invocation, OPTION_SAMPLES) != NULL, err);

    if (rc == CX_OK)
        job_print(&job, invocation, report_table);
    job_close(&job);
    return rc;
}
