/* A run's results in each written form. */
#ifndef CX_REPORT_REPORT_H
#define CX_REPORT_REPORT_H

#include "analyze/between_runs.h"
#include "model/census.h"

typedef void report_writer(FILE *out, const struct run *run, const struct analysis *analysis);

report_writer report_table;
/* For `check` and `verify`: the points, without times. */
report_writer report_points;
report_writer report_json;
/* One row for each point, or for each of its comparisons where it has several. */
report_writer report_csv;
/* One row for each sample that the analysis uses, in the order taken. */
report_writer report_samples;

report_writer report_markdown;

/* A CSV that `shapes` reads. */
void report_census(FILE *out, const struct census *census);

void report_changes(FILE *out, const struct changes *changes, bool in_full);
void report_changes_json(FILE *out, const struct changes *changes);

/* report.html, with the figures that have just been drawn in the directory. */
int report_save_page(const char *directory, const struct run *run, const struct analysis *analysis,
                     const struct names *figures, struct error *err);
/* summary.json and summary.csv. */
int report_save(const char *directory, const struct run *run, const struct analysis *analysis,
                struct error *err);

#endif
