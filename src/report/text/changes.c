/* What `compare` prints. */
#include "report/report.h"
#include "report/text/grid.h"
#include "report/text/labels.h"
#include "util/text.h"
#include "util/units.h"

static const char *or_none(const char *text)
{
    return text ? text : "none";
}

static void print_matches(FILE *out, const struct changes *changes)
{
    struct grid grid = {0};

    grid_add(&grid, ALIGN_LEFT, "point");
    grid_add(&grid, ALIGN_RIGHT, "old");
    grid_add(&grid, ALIGN_RIGHT, "new");
    grid_add(&grid, ALIGN_LEFT, "new / old");
    grid_add(&grid, ALIGN_LEFT, "verdict");
    for (const struct match *match = changes->matches;
         match < changes->matches + changes->match_count; match++) {
        grid_end_row(&grid);
        grid_add(&grid, ALIGN_LEFT, run_label(changes->new, match->new));
        grid_add(&grid, ALIGN_RIGHT, units_time(match->old_time));
        grid_add(&grid, ALIGN_RIGHT, units_time(match->new_time));
        grid_add(&grid, ALIGN_LEFT, estimate_as_ratio(match->ratio));
        grid_add(&grid, ALIGN_LEFT, verdict_names[match->verdict]);
    }
    grid_print(&grid, out);
    fputc('\n', out);
    grid_paragraph(out, "",
                   text_format("A time is the %s of a quiet visit, one that a tenth of the visits "
                               "beat. The %s intervals allow for a factor of %.2f of drift between "
                               "runs, so a smaller change gets no verdict. To see those, time both "
                               "in one run, with --worker or --env.",
                               label_statistic(changes->statistic), label_confidence(changes->new),
                               changes->drift));
}

static void print_unmatched(FILE *out, const char *which, const struct run *run,
                            const size_t *points, size_t count)
{
    if (count)
        fprintf(out, "\nWithout a match, in the %s run:\n", which);
    for (size_t i = 0; i < count; i++) {
        enum status status = run->points[points[i]].status;

        grid_paragraph(
            out, "  ",
            text_format("%s%s", run_label(run, points[i]),
                        status == STATUS_OK ? "" : text_format(" (%s)", status_names[status])));
    }
}

static void print_differences(FILE *out, const char *what, const struct change *list, size_t count)
{
    fprintf(out, count ? "\nChanged in the %s:\n" : "\nNothing changed in the %s.\n", what);
    for (size_t i = 0; i < count; i++)
        grid_paragraph(
            out, "  ",
            text_format("%s: %s -> %s", list[i].name, or_none(list[i].old), or_none(list[i].new)));
}

void report_changes(FILE *out, const struct changes *changes)
{
    grid_paragraph(out, "old  ",
                   text_format("%s, %s", changes->old->method.title,
                               or_none(changes->old->provenance.started)));
    grid_paragraph(out, "new  ",
                   text_format("%s, %s", changes->new->method.title,
                               or_none(changes->new->provenance.started)));
    fputc('\n', out);
    if (changes->match_count)
        print_matches(out, changes);
    else
        fputs("The runs have no measured point in common.\n", out);
    print_unmatched(out, "old", changes->old, changes->only_old, changes->only_old_count);
    print_unmatched(out, "new", changes->new, changes->only_new, changes->only_new_count);
    print_differences(out, "machine and libraries", changes->machine, changes->machine_count);
    if (changes->settings_count)
        print_differences(out, "matched points, for example", changes->settings,
                          changes->settings_count);
}
