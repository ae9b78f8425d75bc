/* Describes a figure as plain data, independent of gnuplot. */
#ifndef CX_REPORT_FIGURES_CHART_H
#define CX_REPORT_FIGURES_CHART_H

#include "analyze/analysis.h"
#include "util/units.h"

enum style {
    STYLE_BAND,     /* a line through the values, with the intervals shaded */
    STYLE_DASHED,   /* a line alone */
    STYLE_WHISKERS, /* markers, with upright intervals */
    STYLE_ROW,      /* markers, with the value and its interval along x, and `x` as the row */
    STYLE_CALLOUT,  /* an open shape around a value; `colour` picks the shape */
    STYLE_ROW_CALLOUT,
    STYLE_DOTS,
    STYLE_MARKERS,
    STYLE_CELLS,    /* a heat map: `x` is the column, the value the row, and `low` what is shown */
    STYLE_ROW_BARS, /* from zero to the value along x, with `x` as the row */
    STYLE_BARS,     /* from `low` to `high` along x */
};

enum { CHART_COLOURS = 7 };

struct datum {
    double x;
    struct estimate y;
};

/* Data that are drawn in one style, with one entry in the key. */
struct dataset {
    const char *label; /* NULL keeps it out of the key */
    enum style style;
    size_t colour;
    double thickness; /* of STYLE_ROW_BARS, in rows */
    struct datum *data;
    size_t count;
};

struct tic {
    double at;
    const char *label;
};

struct scale {
    const char *label;
    bool log;
    double low, high; /* if equal, the range is fitted to the data */
    struct tic *tics; /* if there are none, they are chosen automatically */
    size_t tic_count;
};

/* A line across the figure, at a value on one of its scales. */
struct rule {
    bool on_x;
    double at;
    double shade_factor; /* if above 1, shade from at / factor to at * factor */
    const char *label;   /* shown in the key, where it cannot cover data; may be NULL */
};

struct chart {
    const char *name; /* of its files, without an extension */
    const char *title, *subtitle, *footnote;
    const char *remark; /* a further line below those; may be NULL */
    struct scale x, y;
    struct scale colour; /* of a heat map */
    struct dataset *datasets;
    size_t dataset_count;
    struct rule *rules;
    size_t rule_count;
    size_t rows;          /* how many labelled rows it has, which sets its height; else 0 */
    bool may_have_panels; /* see ranges.h */
};

struct charts {
    struct chart *items;
    size_t count;
};

/* The returned pointer is valid until the next one is added. */
struct chart *charts_add(struct charts *charts, const struct run *run, const char *name,
                         const char *subtitle);
struct dataset *chart_add_dataset(struct chart *chart, const char *label, enum style style,
                                  size_t colour);
/* Whether its values lie along x. */
bool dataset_is_sideways(const struct dataset *dataset);
bool dataset_is_callout(const struct dataset *dataset);
/* An unknown value is skipped. */
void dataset_add(struct dataset *dataset, double x, struct estimate y);
void scale_add_tic(struct scale *scale, double at, const char *label);
void tics_sort(struct tic *tics, size_t count);
/* Whether the run's axis has names for values, even if some look like numbers. */
bool axis_holds_names(const char *axis);

/* The smallest and largest value that lie along the x scale, or along y, intervals left out. */
void chart_extent(const struct chart *chart, bool on_x, double *low, double *high);
void chart_convert_times(struct chart *chart, const struct unit *unit);
/* Converts the values from seconds to a fitting unit, and names it in their scale's label. */
void chart_scale_times(struct chart *chart, bool on_x, const char *label);
/* For values that are ratios: draws the line at 1, with the threshold around it. */
void chart_scale_ratios(struct chart *chart, bool on_x, const char *label, double threshold);
const char *chart_time_label(const char *label, const struct unit *unit, bool log);
void charts_free(struct charts *charts);

#endif
