#include "report/figures/chart.h"

#include <math.h>

#include "report/figures/ranges.h"
#include "report/text/labels.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

/* Over a wider range than this, a linear scale flattens the small values. */
static const double LOG_FROM = 8, RATIO_LOG_FROM = 4;

struct chart *charts_add(struct charts *charts, const struct run *run, const char *name,
                         const char *subtitle)
{
    APPEND(charts->items, charts->count,
           (struct chart){.name = name,
                          .title = run->method.title,
                          .subtitle = subtitle,
                          .footnote = label_platform(run)});
    return &charts->items[charts->count - 1];
}

struct dataset *chart_add_dataset(struct chart *chart, const char *label, enum style style,
                                  size_t colour)
{
    APPEND(chart->datasets, chart->dataset_count,
           (struct dataset){.label = label, .style = style, .colour = colour});
    return &chart->datasets[chart->dataset_count - 1];
}

bool dataset_is_sideways(const struct dataset *dataset)
{
    return dataset->style == STYLE_ROW || dataset->style == STYLE_ROW_CALLOUT ||
           dataset->style == STYLE_ROW_BARS;
}

bool dataset_is_callout(const struct dataset *dataset)
{
    return dataset->style == STYLE_CALLOUT || dataset->style == STYLE_ROW_CALLOUT;
}

void dataset_add(struct dataset *dataset, double x, struct estimate y)
{
    if (isfinite(y.value))
        APPEND(dataset->data, dataset->count, (struct datum){.x = x, .y = y});
}

void scale_add_tic(struct scale *scale, double at, const char *label)
{
    APPEND(scale->tics, scale->tic_count, (struct tic){.at = at, .label = label});
}

static int compare_tics(const void *left, const void *right)
{
    const struct tic *a = left, *b = right;

    return (a->at > b->at) - (a->at < b->at);
}

void tics_sort(struct tic *tics, size_t count)
{
    if (count)
        qsort(tics, count, sizeof *tics, compare_tics);
}

bool axis_holds_names(const char *axis)
{
    return text_find(WORDS("case", "shape", "part"), axis) >= 0;
}

void chart_extent(const struct chart *chart, bool on_x, double *low, double *high)
{
    *low = INFINITY;
    *high = -INFINITY;
    for (size_t i = 0; i < chart->dataset_count; i++) {
        const struct dataset *dataset = &chart->datasets[i];
        bool values = on_x == dataset_is_sideways(dataset);

        for (size_t j = 0; j < dataset->count; j++) {
            *low = fmin(*low, values ? dataset->data[j].y.value : dataset->data[j].x);
            *high = fmax(*high, values ? dataset->data[j].y.value : dataset->data[j].x);
        }
    }
}

const char *chart_time_label(const char *label, const struct unit *unit, bool log)
{
    return text_format("%s (%s%s)", label, text_equal(unit->name, "us") ? "\u00b5s" : unit->name,
                       log ? ", log scale" : "");
}

void chart_scale_times(struct chart *chart, bool on_x, const char *label)
{
    struct scale *scale = on_x ? &chart->x : &chart->y;
    struct range panels[MOST_PANELS];
    double low, high;

    chart_extent(chart, on_x, &low, &high);
    bool is_wide = low > 0 && high > LOG_FROM * low;
    const struct unit *unit =
        units_for_time(is_wide ? sqrt(low * high) : fmax(fabs(low), fabs(high)) / 2);
    scale->log = is_wide && ranges_of_panels(chart, panels) == 1;
    scale->label = chart_time_label(label, unit, scale->log);
    chart_convert_times(chart, unit);
}

void chart_convert_times(struct chart *chart, const struct unit *unit)
{
    for (size_t i = 0; i < chart->dataset_count; i++) {
        for (size_t j = 0; j < chart->datasets[i].count; j++) {
            struct estimate *y = &chart->datasets[i].data[j].y;

            *y = (struct estimate){.value = y->value / unit->size,
                                   .low = y->low / unit->size,
                                   .high = y->high / unit->size};
        }
    }
}

void chart_scale_ratios(struct chart *chart, bool on_x, const char *label, double threshold)
{
    struct scale *scale = on_x ? &chart->x : &chart->y;
    double low, high;

    chart_extent(chart, on_x, &low, &high);
    scale->log = fmax(high, 1) > RATIO_LOG_FROM * fmin(low, 1);
    scale->label = text_format("%s%s", label, scale->log ? " (log scale)" : "");
    APPEND(chart->rules, chart->rule_count,
           (struct rule){.on_x = on_x, .at = 1, .shade_factor = 1 + threshold});
}

void charts_free(struct charts *charts)
{
    for (size_t i = 0; i < charts->count; i++) {
        struct chart *chart = &charts->items[i];

        for (size_t j = 0; j < chart->dataset_count; j++)
            free(chart->datasets[j].data);
        free(chart->datasets);
        free(chart->rules);
        free(chart->x.tics);
        free(chart->y.tics);
    }
    free(charts->items);
    *charts = (struct charts){0};
}
