/* CSV as RFC 4180 has it. Times are in seconds, and an unknown figure is an empty cell. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/report.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* Each cell comes with the comma before it. */
static const char *text_cell(const char *text)
{
    struct buffer cell = {0};
    double number;

    text = text_printable(text ? text : "");
    bool quoted = strpbrk(text, ",\";") != NULL;
    /* A spreadsheet would run such text as a formula; an apostrophe makes it show the text. */
    bool formula =
        *text && strchr("=+-@", *text) && !text_equal(units_scan_number(text, &number), "");
    buffer_printf(&cell, ",%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (; *text; text++)
        buffer_add(&cell, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    buffer_printf(&cell, "%s", quoted ? "\"" : "");
    return buffer_finish(&cell);
}

static const char *text_cells(const char *const *texts, size_t count)
{
    struct buffer cells = {0};

    for (size_t i = 0; i < count; i++)
        buffer_printf(&cells, "%s", text_cell(texts[i]));
    return buffer_finish(&cells);
}

static void put_number(FILE *out, double value)
{
    fputc(',', out);
    if (isfinite(value))
        fprintf(out, "%.15g", value);
}

static void put_estimate(FILE *out, struct estimate estimate)
{
    put_number(out, estimate.value);
    put_number(out, estimate.low);
    put_number(out, estimate.high);
}

static void put_row(FILE *out, const struct run *run, size_t index, const struct summary *summary,
                    const struct comparison *comparison, bool dispatches)
{
    const struct point *point = &run->points[index];

    fprintf(out, "%zu%s,%s%s,%zu,%zu,%zu", index, text_cells(point->axes, run->axes.count),
            status_names[point->status], text_cell(point->implementation.name), summary->samples,
            summary->replicates, summary->outliers);
    put_estimate(out, summary->median);
    put_estimate(out, summary->mean);
    put_number(out, summary->sd);
    put_number(out, summary->min);
    put_number(out, summary->first_call.value);
    put_number(out, point_has_shape(point) ? settings_flops(&point->settings) : NAN);
    if (comparison)
        fprintf(out, ",%s,%s",
                comparison->pair.parts ? "parts"
                                       : text_format("%" PRId64, comparison->pair.baseline),
                statistic_names[run->method.statistic]);
    else
        fputs(",,", out);
    put_estimate(out, comparison ? comparison->ratio : estimate_unknown());
    fprintf(out, ",%s%s", comparison ? verdict_names[comparison->verdict] : "",
            text_cell(point->reason));
    if (dispatches)
        put_estimate(out, summary->dispatch);
    fputc('\n', out);
}

void report_csv(FILE *out, const struct run *run, const struct analysis *analysis)
{
    size_t *order = report_comparisons_by_point(run, analysis);
    bool dispatches = run_has_dispatches(run);

    fprintf(out,
            "id%s,status,implementation,samples,replicates,outliers,median,median_low,median_high,"
            "mean,mean_low,"
            "mean_high,sd,min,first_call,flops,baseline,statistic,ratio,ratio_low,ratio_high,"
            "verdict,reason%s\n",
            text_cells(run->axes.items, run->axes.count),
            dispatches ? ",dispatch,dispatch_low,dispatch_high" : "");
    for (size_t i = 0, next = 0; i < run->point_count; i++) {
        size_t first = next;

        for (; next < analysis->comparison_count &&
               analysis->comparisons[order[next]].pair.point == (int64_t)i;
             next++)
            put_row(out, run, i, &analysis->summaries[i], &analysis->comparisons[order[next]],
                    dispatches);
        if (next == first)
            put_row(out, run, i, &analysis->summaries[i], NULL, dispatches);
    }
    free(order);
}

void report_samples(FILE *out, const struct run *run, const struct analysis *analysis)
{
    bool dispatches = run_has_dispatches(run);

    fprintf(out, "point%s%s,replicate,round,iteration,start_s,age,outlier,time_s%s\n",
            text_cells(run->axes.items, run->axes.count),
            run->provenance.machine_kinds > 1 ? ",machine" : "", dispatches ? ",dispatch_s" : "");
    for (const struct visit *visit = run->visits;
         visit < run->visits + run->visit_count && !ferror(out); visit++) {
        const struct point *point = &run->points[visit->point];
        const char *axes = text_cells(point->axes, run->axes.count);

        if (run->provenance.machine_kinds > 1)
            axes = text_format("%s,%" PRId64, axes, visit->machine);
        for (size_t i = 0; i < visit->count && run_counts_visit(run, visit); i++) {
            fprintf(out, "%" PRId64 "%s,%" PRId64 ",%" PRId64 ",%zu,", visit->point, axes,
                    visit->replicate, visit->round, i);
            if (visit->starts && !isnan(visit->began))
                fprintf(out, "%.9f", visit->began + visit->starts[i]);
            put_number(out, point->settings.refresh ? (double)point_sample_age(point, i) : NAN);
            fprintf(out, ",%d,%.15g",
                    summary_is_outlier(&analysis->summaries[visit->point], visit->times[i]),
                    visit->times[i]);
            if (dispatches)
                put_number(out, visit->dispatches ? visit->dispatches[i] : NAN);
            fputc('\n', out);
        }
    }
}
