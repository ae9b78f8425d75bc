#include "report/figures/sweep.h"

#include <math.h>

#include "util/lookup.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/units.h"

enum { FEWEST_NUMBERS = 3, MOST_LABELLED = 14, LOG_FROM = 16, LINEAR_TICS = 6 };

/* An axis's distinct values, in order. Words such as `never` come last. */
struct values {
    struct tic *items;
    size_t count, numbers;
    const struct unit *unit; /* of the largest */
};

static struct values values_of(const struct run *run, const struct analysis *analysis, size_t axis)
{
    struct values values = {0};
    struct lookup seen = {0};
    bool counts = false, units = false;

    for (size_t i = 0; i < run->point_count; i++) {
        struct tic tic = {.at = INFINITY, .label = run->points[i].axes[axis]};
        const struct unit *unit;
        double number;

        if (!summary_is_known(&analysis->summaries[i]) ||
            lookup_claim(&seen, tic.label ? tic.label : "-", i) != i)
            continue;
        if (tic.label && units_parse(tic.label, &number, &unit)) {
            tic.at = number;
            values.numbers++;
            values.unit =
                unit && (!values.unit || unit->size > values.unit->size) ? unit : values.unit;
            units |= unit != NULL;
            counts |= !unit && number != 0;
        }
        APPEND(values.items, values.count, tic);
    }
    lookup_free(&seen);
    /* 10 warmup calls and 10 ms of them cannot share a scale. */
    if (counts && units)
        values.numbers = 0;
    tics_sort(values.items, values.count);
    return values;
}

static const char *axis_label(const char *axis, const struct unit *unit)
{
    static const struct fact meanings[] = {
        {"refresh", "samples from one refresh to the next"},
        {"warmup", "untimed calls before the first sample"},
        {"ops_per_iter", "calls in one timed interval"},
    };

    if (unit)
        return text_format("%s (%s)", axis, unit->name);
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (text_equal(meanings[i].name, axis))
            return text_format("%s (%s)", axis, meanings[i].value);
    return axis;
}

/* A log scale suits values that crowd its low end. Zero and words then get places of their own,
 * one step beyond the rest. */
static void place_values(struct values *values, struct scale *scale)
{
    struct tic *items = values->items;
    size_t first = items[0].at == 0, last = values->numbers - 1;

    for (size_t i = 0; values->unit && i <= last; i++)
        items[i].at /= values->unit->size;
    scale->log = items[first].at > 0 && items[last].at >= LOG_FROM * items[first].at &&
                 items[(first + last) / 2].at < items[last].at / 3;
    double step = scale->log ? fmax(pow(items[last].at / items[first].at, 1.0 / LINEAR_TICS), 2)
                             : (items[last].at - items[0].at) / LINEAR_TICS;
    if (scale->log && first)
        items[0].at = items[1].at / step;
    for (size_t i = last + 1; i < values->count; i++)
        items[i].at = scale->log ? items[i - 1].at * step : items[i - 1].at + step;

    size_t spacing = values->count <= MOST_LABELLED ? 1 : values->count / LINEAR_TICS;
    bool needs_labels = spacing == 1 || values->count > values->numbers || (scale->log && first);
    for (size_t i = 0; needs_labels && i < values->count; i++) {
        bool word = i > last || (i == 0 && first);

        if (word || i % spacing == 0)
            scale_add_tic(scale, items[i].at,
                          word ? (items[i].label ? items[i].label : "-")
                               : text_format("%.9g", items[i].at));
    }
}

void sweep_find(struct sweep *sweep, const struct run *run, const struct analysis *analysis)
{
    struct values best = {0};
    struct lookup places = {0};

    *sweep = (struct sweep){.axis = -1, .x = NEW(double, run->point_count)};
    for (size_t axis = 0; axis < run->axes.count; axis++) {
        struct values values = values_of(run, analysis, axis);
        bool chosen = !axis_holds_names(run->axes.items[axis]) && values.count >= FEWEST_NUMBERS &&
                      values.numbers >= 2 && values.count <= values.numbers + 2 &&
                      values.numbers >= best.numbers;

        free(chosen ? best.items : values.items);
        if (chosen) {
            best = values;
            sweep->axis = (int)axis;
        }
    }
    if (!best.items)
        return;
    place_values(&best, &sweep->scale);
    sweep->scale.label = text_format("%s%s", axis_label(run->axes.items[sweep->axis], best.unit),
                                     sweep->scale.log ? ", log scale" : "");
    for (size_t i = 0; i < best.count; i++)
        lookup_claim(&places, best.items[i].label ? best.items[i].label : "-", i);
    for (size_t i = 0, place; i < run->point_count; i++) {
        const char *label = run->points[i].axes[sweep->axis];

        sweep->x[i] =
            lookup_find(&places, label ? label : "-", &place) ? best.items[place].at : NAN;
    }
    lookup_free(&places);
    free(best.items);
}

void sweep_apply(const struct sweep *sweep, struct chart *chart)
{
    chart->x = (struct scale){.label = sweep->scale.label, .log = sweep->scale.log};
    for (size_t i = 0; i < sweep->scale.tic_count; i++)
        scale_add_tic(&chart->x, sweep->scale.tics[i].at, sweep->scale.tics[i].label);
}

void sweep_free(struct sweep *sweep)
{
    free(sweep->x);
    free(sweep->scale.tics);
}
