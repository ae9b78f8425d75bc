/* A figure as data: what to draw, with nothing yet said about gnuplot. */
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

struct series {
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
    double low, high; /* equal: fit the data */
    struct tic *tics; /* none: choose them */
    size_t tic_count;
};

/* A line across the figure, at a value on one of its scales. */
struct rule {
    bool on_x;
    double at;
    double shade_factor; /* above 1: shade from at / this to at * this */
    const char *label;   /* in the key, since among the data it could collide; may be NULL */
};

struct chart {
    const char *name; /* of its files, without an extension */
    const char *title, *subtitle, *footnote;
    const char *remark; /* a further line below those; may be NULL */
    struct scale x, y;
    struct scale colour; /* of a heat map */
    struct series *series;
    size_t series_count;
    struct rule *rules;
    size_t rule_count;
    size_t rows; /* of a chart with one labelled row for each item, which sets its height */
    bool may_have_panels; /* see ranges.h */
};

struct charts {
    struct chart *items;
    size_t count;
};

/* The returned pointers hold until the next one is added. */
struct chart *charts_add(struct charts *charts, const struct run *run, const char *name,
                         const char *subtitle);
struct series *chart_add_series(struct chart *chart, const char *label, enum style style,
                                size_t colour);
/* Whether its values lie along x. */
bool series_is_sideways(const struct series *series);
bool series_is_callout(const struct series *series);
/* An unknown value is passed over. */
void series_add(struct series *series, double x, struct estimate y);
void scale_add_tic(struct scale *scale, double at, const char *label);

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
