#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "report/pages/page.h"
#include "store/directory.h"
#include "util/mem.h"

static void remove_scratch(const char *directory)
{
    DIR *listing = opendir(directory);

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(directory);
}

/* The figures are drawn again in a temporary folder, because the images that came with someone
 * else's run cannot be trusted. */
static void print_page(const struct job *job)
{
    const char *pattern =
        text_format("%s/convexp-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    char *scratch = mem_copy(pattern, strlen(pattern) + 1, 1);
    bool *none = NEW(bool, job->run.point_count), made = mkdtemp(scratch);
    struct names figures = {0};
    struct error why;

    if (!made || job_draw(job, none, scratch, &figures, &why) != CX_OK)
        cli_say("warning",
                text_format("the page has no plots: %s", made ? why.message : strerror(errno)));
    page_write(stdout, &html_markup, &job->run, &job->analysis, scratch, &figures);
    if (made)
        remove_scratch(scratch);
    names_free(&figures);
    free(none);
    free(scratch);
}

int command_report(const struct invocation *invocation, struct error *err)
{
    struct job job = {0};
    int rc = job_load(&job, directory_of_run(invocation->operand),
                      cli_option(invocation, OPTION_SAMPLES) != NULL, err);

    job_choose_findings(&job, invocation);
    if (rc == CX_OK && cli_option(invocation, OPTION_HTML))
        print_page(&job);
    else if (rc == CX_OK)
        job_print(&job, invocation,
                  cli_option(invocation, OPTION_MARKDOWN) ? report_markdown : report_table);
    if (rc == CX_OK)
        rc = gate_run(invocation, &job, err);
    job_close(&job);
    return rc;
}
