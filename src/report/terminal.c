/* The table that a run prints. */
#include <math.h>

#include "report/answers.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/report.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

enum { FEWEST_FOR_A_VERDICT = 5, MOST_ABSENCES = 6 };

static void print_line(FILE *out, const char *label, const char *text)
{
    if (*text)
        grid_paragraph(out, text_format("%-10s", label), text);
}

/* NULL where the points that ran differ in it. */
static const char *common_implementation(const struct run *run)
{
    const char *common = "";

    for (size_t i = 0; i < run->point_count; i++) {
        const char *own = run->points[i].implementation;

        if (own && *common && own != common)
            return NULL;
        common = own ? own : common;
    }
    return common;
}

static void print_heading(FILE *out, const struct run *run)
{
    const char *implementation = common_implementation(run);

    fprintf(out, "%s\n\n", text_printable(run->method.title));
    print_line(out, "platform",
               text_format("%s%s%s", phrase_platform(run),
                           implementation && *implementation ? ", using " : "",
                           implementation ? implementation : ""));
    for (size_t layer = 0; layer < LAYERS_MAX && *phrase_layer(run, layer); layer++)
        print_line(out, layer ? "then" : "layer", phrase_layer(run, layer));
    if (*phrase_process(run))
        print_line(
            out, "library",
            text_format("%s %s", phrase_process(run), phrase_settings(run, "direction", "data")));
    print_line(out, "data", phrase_settings(run, "data", "warmup"));
    print_line(out, "protocol", phrase_settings(run, "warmup", NULL));
    print_line(out, "run", phrase_method(run));
    fputc('\n', out);
}

static void add_axis_names(struct grid *grid, const struct run *run)
{
    grid_add(grid, ALIGN_RIGHT, "id");
    for (size_t i = 0; i < run->axes.count; i++)
        grid_add(grid, ALIGN_LEFT, run->axes.items[i]);
}

/* Returns whether the point has figures to follow; if not, its row is complete. */
static bool add_point_start(struct grid *grid, const struct run *run, size_t index)
{
    const struct point *point = &run->points[index];

    grid_end_row(grid);
    grid_add(grid, ALIGN_RIGHT, text_format("%zu", index));
    for (size_t i = 0; i < run->axes.count; i++)
        grid_add(grid, ALIGN_LEFT, point->axes[i] ? point->axes[i] : "-");
    if (!point_is_live(point))
        grid_add(
            grid, ALIGN_SPILL,
            text_format("%s: %s", status_names[point->status], point->reason ? point->reason : ""));
    return point_is_live(point);
}

void report_points(FILE *out, const struct run *run, const struct analysis *analysis)
{
    bool verified = run_count_status(run, STATUS_OK) > 0;
    struct grid grid = {0};
    struct names absent = {0};

    (void)analysis;
    print_heading(out, run);
    add_axis_names(&grid, run);
    grid_add(&grid, ALIGN_LEFT, "backend");
    grid_add(&grid, ALIGN_LEFT, "output");
    grid_add(&grid, ALIGN_RIGHT, "MFLOP");
    grid_add(&grid, ALIGN_RIGHT, "tensors");
    grid_add(&grid, ALIGN_RIGHT, verified ? "max error" : "");
    grid_add(&grid, ALIGN_LEFT, verified ? "implementation" : "");
    for (size_t i = 0; i < run->point_count; i++) {
        const struct point *point = &run->points[i];

        if (!add_point_start(&grid, run, i))
            continue;
        struct dims shape = settings_result_shape(&point->settings);
        grid_add(&grid, ALIGN_LEFT, point->settings.process.backend);
        grid_add(&grid, ALIGN_LEFT, dims_text(&shape));
        grid_add(&grid, ALIGN_RIGHT, units_figure(settings_flops(&point->settings) / 1e6, 3));
        grid_add(&grid, ALIGN_RIGHT, units_bytes(settings_bytes(&point->settings)));
        grid_add(&grid, ALIGN_RIGHT, verified ? text_format("%.1e", point->max_error) : "");
        grid_add(&grid, ALIGN_LEFT, point->implementation);
        if (point->reason)
            names_include(&absent, text_format("%s cannot run here: %s",
                                               point->settings.process.backend, point->reason));
    }
    grid_print(&grid, out);
    fputc('\n', out);
    if (verified)
        fprintf(out, "%zu of %s match the float64 reference.\n", run_count_status(run, STATUS_OK),
                units_count((double)run->point_count, "point"));
    else
        fprintf(out, "%s, %s.\n", units_count((double)run->point_count, "point"),
                units_count((double)run->pair_count, "comparison"));
    for (size_t i = 0; i < absent.count; i++)
        grid_paragraph(out, "", absent.items[i]);
    names_free(&absent);
}

static void add_figures(struct grid *grid, const struct run *run, const struct summary *summary)
{
    if (run->method.statistic == STATISTIC_FIRST)
        grid_add(grid, ALIGN_LEFT, summary ? estimate_as_time(summary->first) : "first sample");
    grid_add(grid, ALIGN_LEFT, summary ? estimate_as_time(summary->median) : "median");
    grid_add(grid, ALIGN_LEFT, summary ? estimate_as_time(summary->mean) : "mean");
    grid_add(grid, ALIGN_RIGHT,
             !summary              ? "outliers"
             : isnan(summary->min) ? text_format("-/%zu", summary->samples)
                                   : text_format("%zu/%zu", summary->outliers, summary->samples));
}

static void print_times(FILE *out, const struct run *run, const struct analysis *analysis)
{
    size_t *order = report_comparisons_by_point(run, analysis), next = 0;
    bool compared = analysis->comparison_count > 0,
         named = !common_implementation(run) && run_axis(run, "algorithm") < 0;
    bool *is_baseline = NEW(bool, run->point_count);
    struct names notes = {0};
    struct grid grid = {0};

    for (size_t i = 0; i < analysis->comparison_count; i++)
        is_baseline[analysis->comparisons[i].pair.baseline] |= !analysis->comparisons[i].pair.parts;
    add_axis_names(&grid, run);
    add_figures(&grid, run, NULL);
    size_t ratio_column = grid.column;
    grid_add(&grid, ALIGN_RIGHT, compared ? "vs" : "");
    grid_add(&grid, ALIGN_LEFT, compared ? phrase_ratio_name(run) : "");
    grid_add(&grid, ALIGN_LEFT, compared ? "verdict" : "");
    grid_add(&grid, ALIGN_LEFT, named ? "implementation" : "");
    for (size_t i = 0; i < run->point_count; i++) {
        if (!add_point_start(&grid, run, i))
            continue;
        add_figures(&grid, run, &analysis->summaries[i]);
        for (bool first = true;; first = false) {
            const struct comparison *comparison =
                next < analysis->comparison_count ? &analysis->comparisons[order[next]] : NULL;
            bool own = comparison && comparison->pair.point == (int64_t)i;

            if (!own && !first)
                break;
            if (!first)
                grid_end_row(&grid);
            while (grid.column < ratio_column)
                grid_add(&grid, ALIGN_LEFT, "");
            grid_add(&grid, ALIGN_RIGHT,
                     !own                     ? ""
                     : comparison->pair.parts ? "sum"
                                              : text_format("%d", (int)comparison->pair.baseline));
            grid_add(&grid, ALIGN_LEFT,
                     own              ? estimate_as_ratio(comparison->ratio)
                     : is_baseline[i] ? "baseline"
                                      : "");
            grid_add(&grid, ALIGN_LEFT,
                     own ? text_format("%s%s", verdict_names[comparison->verdict],
                                       comparison->note ? " *" : "")
                         : "");
            if (own && comparison->note)
                names_include(&notes, comparison->note);
            grid_add(&grid, ALIGN_LEFT, named && first ? run->points[i].implementation : "");
            next += own;
        }
    }
    grid_print(&grid, out);
    for (size_t i = 0; i < notes.count; i++)
        grid_paragraph(out, "* ", text_format("%s.", notes.items[i]));
    names_free(&notes);
    free(order);
    free(is_baseline);
}

static void print_basis(FILE *out, const struct run *run, const struct analysis *analysis)
{
    static const char *const endings[] = {[ENDING_UNFINISHED] = ", and was cut short",
                                          [ENDING_COUNT] = "",
                                          [ENDING_LIMIT] = "",
                                          [ENDING_PRECISION] = ", and reached its precision",
                                          [ENDING_BUDGET] = ", which is what its budget allowed"};
    struct buffer text = {0};

    bool lone = run->history.source && run->history.finished_replicates == 1;

    if (!run->history.source)
        buffer_printf(&text, "The run made %s of %s in %s%s. ",
                      units_count((double)run->history.finished_replicates, "replicate"),
                      units_count((double)run->method.rounds, "round"),
                      units_time(run->history.elapsed), endings[run->history.ending]);
    buffer_printf(&text, "Brackets are %s intervals %s", phrase_confidence(run),
                  !lone ? "across replicates"
                  : run->visit_count
                      ? "that allow for autocorrelation but cannot see variation between processes"
                      : "from summaries only, which cannot see variation between processes");
    if (analysis->comparison_count > 1)
        buffer_printf(&text, ", and those of the %zu ratios hold together",
                      analysis->comparison_count);
    buffer_printf(&text, ". An absolute time describes this run on this machine: a rerun can fall "
                         "outside its interval.");
    grid_paragraph(out, "", buffer_finish(&text));
}

static void print_outlook(FILE *out, const struct run *run, const struct analysis *analysis)
{
    double fewest = INFINITY;
    size_t count = 0;

    for (size_t i = 0; i < analysis->comparison_count; i++) {
        double needed = analysis->comparisons[i].replicates_needed;

        count += !isnan(needed);
        fewest = fmin(fewest, needed);
    }
    double each_s = run->history.elapsed / (double)run->history.finished_replicates;
    if (!count && analysis->comparison_count && run->history.ending == ENDING_BUDGET &&
        run->history.finished_replicates == 1)
        grid_paragraph(out, "",
                       text_format("The budget held one replicate, which can give no verdict. Even "
                                   "a large difference needs about %d: set budget = %.0fs.",
                                   FEWEST_FOR_A_VERDICT,
                                   ceil((FEWEST_FOR_A_VERDICT + 1) * each_s)));
    if (!count)
        return;
    grid_paragraph(
        out, "",
        text_format("%s inconclusive. If the estimates hold, %s would take about %s (%s).",
                    count == 1 ? "One comparison is" : text_format("%zu comparisons are", count),
                    count == 1 ? "a verdict" : "the next verdict", units_count(fewest, "replicate"),
                    units_time(fewest * each_s)));
}

static void print_refresh_cost(FILE *out, const struct refresh_cost *cost)
{
    fputc('\n', out);
    if (cost->ages > 1) {
        fputs("Time by age, over that of the call before the refresh:", out);
        for (size_t age = 0; age < cost->ages; age++)
            fprintf(out, " %.3f", cost->by_age[age].value);
        fputc('\n', out);
    }
    fprintf(out, "%s\n", text_printable(cost->text));
}

static void print_answers(FILE *out, const struct run *run, const struct analysis *analysis)
{
    struct absence *absences;
    size_t absent = absences_find(run, analysis, &absences), number = 0;

    fputs("\nExplanations\n", out);
    for (struct answer answer = {0}; answer_next(&run->inquiry, &answer);) {
        struct names lines = {0};

        grid_paragraph(out, text_format("%2zu. ", ++number), answer.question->headline);
        answer_lines(&answer, NULL, &lines);
        for (size_t i = 0; i < lines.count; i++)
            grid_paragraph(out, "      ", lines.items[i]);
        names_free(&lines);
    }
    for (size_t i = 0; i < MIN(absent, MOST_ABSENCES); i++)
        grid_paragraph(out, "  - ", absences[i].text);
    if (absent > MOST_ABSENCES)
        fprintf(out, "  - Nor does one in %zu more comparisons; the table has their intervals.\n",
                absent - MOST_ABSENCES);
    if (!number && !absent)
        fputs("The run has no comparison and no finding that a control can test.\n", out);
    free(absences);
}

void report_table(FILE *out, const struct run *run, const struct analysis *analysis)
{
    print_heading(out, run);
    print_times(out, run, analysis);
    if (!run->history.finished_replicates || !run_count_status(run, STATUS_OK))
        return;
    fputc('\n', out);
    print_basis(out, run, analysis);
    print_outlook(out, run, analysis);
    if (run->visit_count)
        fputs(analysis->finding_count ? "\nFindings\n" : "\nNo anomaly was found in the samples.\n",
              out);
    for (size_t i = 0; i < analysis->finding_count; i++)
        grid_paragraph(out, text_format("%2zu. ", i + 1),
                       text_format("[%s] %s", finding_names[analysis->findings[i].kind],
                                   analysis->findings[i].text));
    for (size_t i = 0; i < analysis->refresh_cost_count; i++)
        print_refresh_cost(out, &analysis->refresh_costs[i]);
    if (run->history.explained)
        print_answers(out, run, analysis);
}
