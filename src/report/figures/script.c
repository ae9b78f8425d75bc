#include "report/figures/script.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "util/mem.h"
#include "util/path.h"

enum {
    WIDTH = 1000,
    HEIGHT = 600,
    ROW_HEIGHT = 40,
    KEY_LINE_HEIGHT = 18,
    LONGEST_TITLE = 100,
    LONGEST_LABEL = 60,
    MOST_MARKED = 40,
    MOST_LABELLED_CELLS = 250,
    MOST_LABELLED_COLUMNS = 20
};

/* Okabe and Ito's colours stay distinct under colour blindness, and each has its own marker. */
static const struct {
    const char *colour;
    int marker;
} pens[CHART_COLOURS] = {{"#0072B2", 7},  {"#D55E00", 9},  {"#009E73", 5}, {"#CC79A7", 13},
                         {"#E69F00", 11}, {"#56B4E9", 15}, {"#555555", 6}};

/* Inside double quotes gnuplot runs backticks and expands macros, but only before it reads escapes.
 */
const char *script_quote(const char *text)
{
    struct buffer quoted = {0};

    buffer_printf(&quoted, "\"");
    for (text = text_printable(text); *text; text++)
        buffer_printf(
            &quoted, isalnum((unsigned char)*text) || strchr(" .,:=()-+/", *text) ? "%c" : "\\%03o",
            (unsigned char)*text);
    buffer_printf(&quoted, "\"");
    return buffer_finish(&quoted);
}

static const char *skip_characters(const char *text, size_t count)
{
    for (; *text && count; count--)
        text += text_sequence_length(text);
    return text;
}

/* The middle goes, since labels tend to differ at their ends. */
static const char *shortened(const char *text, size_t most)
{
    text = text_printable(text);
    size_t width = text_width(text, strlen(text));
    if (width <= most)
        return text;
    return text_format("%s...%s",
                       text_slice(text, (size_t)(skip_characters(text, most / 2) - text)),
                       skip_characters(text, width - most / 2 + 3));
}

/* A tic's label is also a format. */
static const char *quote_tic(const char *label)
{
    struct buffer doubled = {0};

    for (label = shortened(label, LONGEST_LABEL); *label; label++)
        buffer_add(&doubled, *label == '%' ? "%%" : label, *label == '%' ? 2 : 1);
    return script_quote(buffer_finish(&doubled));
}

/* Takes in the values, the rules, and as much of the intervals as will not flatten the values. */
static void fit(const struct chart *chart, bool on_x, bool logarithmic, double *low, double *high)
{
    chart_extent(chart, on_x, low, high);
    for (size_t i = 0; i < chart->rule_count; i++) {
        if (chart->rules[i].on_x == on_x) {
            double factor = CLAMP(chart->rules[i].shade_factor, 1, 2);
            *low = fmin(*low, chart->rules[i].at / factor);
            *high = fmax(*high, chart->rules[i].at * factor);
        }
    }
    double floor = *low - fabs(*low) * 2 / 3, ceiling = *high + 2 * fabs(*high);
    for (size_t i = 0; i < chart->series_count; i++) {
        const struct series *series = &chart->series[i];
        bool along_x = series_is_sideways(series) || series->style == STYLE_BARS;

        for (size_t j = 0; along_x == on_x && series->style != STYLE_DASHED && j < series->count;
             j++) {
            *low = fmax(fmin(*low, series->data[j].y.low), floor);
            *high = fmin(fmax(*high, series->data[j].y.high), ceiling);
        }
    }
    double share = on_x ? 0.03 : 0.07;
    double margin = logarithmic ? pow(fmax(*high / *low, 1.1), share)
                                : share * fmax(*high - *low, fmax(fabs(*high) / 100, 1e-12));
    *low = logarithmic ? *low / margin : *low - margin;
    *high = logarithmic ? *high * margin : *high + margin;
}

/* gnuplot labels only whole decades, of which a range may hold none. */
static void put_log_tics(FILE *out, double low, double high)
{
    static const double steps[] = {1, 2, 5, 3, 1.5, 7};
    size_t used = high > 3e4 * low ? 1 : high > 12 * low ? 3 : COUNT_OF(steps);
    const char *separator = "(";

    for (int decade = (int)floor(log10(low)); decade <= (int)ceil(log10(high)); decade++) {
        for (size_t i = 0; i < used; i++) {
            fprintf(out, "%s%.9g", separator, steps[i] * pow(10, decade));
            separator = ", ";
        }
    }
    fputs(")", out);
}

static void put_scale(FILE *out, const struct chart *chart, bool on_x)
{
    const struct scale *scale = on_x ? &chart->x : &chart->y;
    char name = on_x ? 'x' : 'y';
    double low = scale->low, high = scale->high;

    if (!on_x && chart->rows) {
        low = (double)chart->rows - 0.4;
        high = -0.6;
    } else if (low == high) {
        fit(chart, on_x, scale->log, &low, &high);
    }
    fprintf(out, "set %clabel %s\nset %crange [%.9g:%.9g]\n", name,
            script_quote(scale->label ? scale->label : ""), name, low, high);
    if (scale->log)
        fprintf(out, "set logscale %c\n", name);
    fprintf(out, "set format %c \"%%.9g\"\nset %ctics nomirror out ", name, name);
    for (size_t i = 0; i < scale->tic_count; i++)
        fprintf(out, "%s%s %.9g%s", i ? ", " : "(", quote_tic(scale->tics[i].label),
                scale->tics[i].at, i + 1 == scale->tic_count ? ")" : "");
    if (scale->log && !scale->tic_count)
        put_log_tics(out, low, high);
    fputc('\n', out);
}

static const char *span(const struct rule *rule, double factor)
{
    return text_format(rule->on_x ? "from first %.9g, graph 0 to first %.9g, graph 1"
                                  : "from graph 0, first %.9g to graph 1, first %.9g",
                       rule->at / factor, rule->at * factor);
}

static void put_rules(FILE *out, const struct chart *chart)
{
    for (size_t i = 0, labels = 0; i < chart->rule_count; i++) {
        const struct rule *rule = &chart->rules[i];

        if (rule->shade_factor > 1)
            fprintf(out,
                    "set object rectangle %s behind fillcolor rgb \"#e6e6e6\" fillstyle solid "
                    "noborder\n",
                    span(rule, rule->shade_factor));
        fprintf(out, "set arrow %s nohead %s\n", span(rule, 1),
                rule->label ? "front linecolor rgb \"#222222\" dashtype 2"
                            : "back linecolor rgb \"#999999\"");
        if (rule->label)
            fprintf(out, "set label %s at first %.9g, graph 1 offset %g, %g %s front\n",
                    script_quote(rule->label), rule->at, rule->leftward ? -0.5 : 0.5,
                    -0.7 - (double)(labels++ % 6), rule->leftward ? "right" : "left");
    }
}

/* The label runs towards the middle of the figure, where there is room. */
static void put_callout(FILE *out, const struct chart *chart, const struct series *series,
                        const char *source)
{
    const char *columns = series_is_sideways(series) ? "2:1" : "1:2";
    double low, high, x = series_is_sideways(series) ? series->data->y.value : series->data->x;

    fit(chart, true, chart->x.log, &low, &high);
    bool leftward = x > (chart->x.log ? sqrt(low * high) : (low + high) / 2);
    fprintf(out,
            "%s with points pointtype 6 pointsize 2.2 linecolor rgb \"black\" notitle, \\\n     ",
            columns);
    fprintf(out, "%s using %s:(%s) with labels %s offset %d, 0.7 font \"sans,9\" notitle", source,
            columns, script_quote(series->label), leftward ? "right" : "left", leftward ? -1 : 1);
}

/* Viridis, which reads the same in grey and under colour blindness. */
static void put_colour_scale(FILE *out, const struct scale *scale)
{
    fprintf(out,
            "set palette defined (0 \"#440154\", 1 \"#3b528b\", 2 \"#21918c\", 3 \"#5ec962\", 4 "
            "\"#fde725\")\nunset grid\nset rmargin at screen 0.86\n"
            "set cblabel %s\nset cbrange [%.9g:%.9g]\nset format cb \"%%.9g\"\n",
            script_quote(scale->label), scale->low, scale->high);
    if (scale->log) {
        fputs("set logscale cb\nset cbtics ", out);
        put_log_tics(out, scale->low, scale->high);
        fputc('\n', out);
    }
}

static void put_cells(FILE *out, const struct chart *chart, const struct series *series,
                      const char *source)
{
    const struct scale *scale = &chart->colour;

    fputs("1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid noborder linecolor palette notitle",
          out);
    if (series->count <= MOST_LABELLED_CELLS && chart->x.high < MOST_LABELLED_COLUMNS)
        fprintf(out,
                ", \\\n     %s using 1:2:(sprintf($3 < 1000 ? \"%%.3g\" : \"%%.0f\", $3)):($3 < "
                "%.9g ? 0xffffff : 0) with labels textcolor rgb variable font \"sans,9\" notitle",
                source,
                scale->log ? sqrt(scale->low * scale->high) : (scale->low + scale->high) / 2);
}

static void put_series(FILE *out, const struct chart *chart, const struct series *series,
                       size_t block)
{
    const char *source = text_format("\"%s.dat\" index %zu", chart->name, block);
    const char *line = series->count > MOST_MARKED ? "lines" : "linespoints";
    const char *pen =
        text_format("linecolor rgb \"%s\"", pens[series->colour % CHART_COLOURS].colour);
    const char *marker = text_format("pointtype %d", pens[series->colour % CHART_COLOURS].marker);

    if (series->style == STYLE_BAND)
        fprintf(out,
                "%s using 1:3:4 with filledcurves fillstyle transparent solid 0.18 noborder %s "
                "notitle, \\\n     ",
                source, pen);
    fprintf(out, "%s using ", source);
    switch (series->style) {
    case STYLE_BAND:
        fprintf(out, "1:2 with %s linewidth 2 %s", line, series->count > MOST_MARKED ? "" : marker);
        break;
    case STYLE_DASHED:
        fprintf(out, "1:2 with lines linewidth 1.5 dashtype 2");
        break;
    case STYLE_WHISKERS:
        fprintf(out, "1:2:3:4 with yerrorbars linewidth 1.5 %s", marker);
        break;
    case STYLE_ROW:
        fprintf(out, "2:1:3:4 with xerrorbars linewidth 1.5 pointsize 1.2 %s", marker);
        break;
    case STYLE_CALLOUT:
    case STYLE_ROW_CALLOUT:
        put_callout(out, chart, series, source);
        return;
    case STYLE_DOTS:
        fprintf(out, "1:2 with points pointtype 7 pointsize 0.3");
        break;
    case STYLE_MARKERS:
        fprintf(out, "1:2 with points pointsize 0.7 %s", marker);
        break;
    case STYLE_CELLS:
        put_cells(out, chart, series, source);
        return;
    case STYLE_ROW_BARS:
        fprintf(out, "2:1:(0):2:($1 - %g):($1 + %g) with boxxyerror fillstyle solid 0.9 noborder",
                series->thickness / 2, series->thickness / 2);
        break;
    case STYLE_BARS:
        fprintf(out, "1:2:3:4:(%g):2 with boxxyerror fillstyle solid 0.8 noborder", chart->y.low);
        break;
    }
    fprintf(out, " %s %s", pen,
            series->label
                ? text_format("title %s", script_quote(shortened(series->label, LONGEST_LABEL)))
                : "notitle");
}

static void put_script(FILE *out, const struct chart *chart)
{
    /* The bars' names are so long that a key centred below the bars would not fit the page. */
    int key_lines = chart->series_count && chart->series->style == STYLE_ROW_BARS
                        ? (int)chart->series_count
                        : 0;
    int height =
        chart->rows ? 230 + ROW_HEIGHT * (int)chart->rows + KEY_LINE_HEIGHT * key_lines : HEIGHT;
    const char *terminal =
        text_format("size %d,%d noenhanced font \"sans,11\" background \"white\"", WIDTH, height);

    fprintf(out,
            "# Written by convexp from run.db. Run it in this directory: gnuplot %s.gp\nreset\nset "
            "encoding utf8\n",
            chart->name);
    fprintf(out, "set terminal pngcairo %s\nset output \"%s.png\"\n", terminal, chart->name);
    /* The empty title keeps room for the two labels. */
    fprintf(out,
            "set title \" \\n \\n \"\nset label %s at screen 0.5, screen 1 offset 0, -1.1 center "
            "font \"sans,14\"\n",
            script_quote(shortened(chart->title, LONGEST_TITLE * 4 / 5)));
    fprintf(out, "set label %s at screen 0.5, screen 1 offset 0, -2.4 center font \"sans,10\"\n",
            script_quote(shortened(chart->subtitle, LONGEST_TITLE * 6 / 5)));
    fprintf(out,
            "set label %s at screen 0.5, screen 1 offset 0, -3.5 center font \"sans,9\" textcolor "
            "rgb \"#666666\"\n",
            script_quote(shortened(chart->footnote, LONGEST_TITLE * 7 / 5)));
    fputs("set border 3 linecolor rgb \"#666666\"\nset grid back linetype 1 linecolor rgb "
          "\"#dddddd\"\nset rmargin 4\n"
          "set key outside bottom center horizontal Left reverse samplen 2 width 1 height 1\nset "
          "errorbars "
          "0.6\n",
          out);
    if (key_lines)
        fprintf(out, "set key at screen 0.5, screen 0 center bottom vertical\nset bmargin %d\n",
                5 + key_lines);
    put_scale(out, chart, true);
    put_scale(out, chart, false);
    put_rules(out, chart);
    if (chart->colour.label)
        put_colour_scale(out, &chart->colour);
    for (size_t i = 0, block = 0; i < chart->series_count; i++) {
        if (chart->series[i].count) {
            fputs(block ? ", \\\n     " : "plot ", out);
            put_series(out, chart, &chart->series[i], block++);
        }
    }
    fprintf(out, "\nset terminal svg %s\nset output \"%s.svg\"\nreplot\nunset output\n", terminal,
            chart->name);
}

static void put_data(FILE *out, const struct chart *chart)
{
    for (size_t i = 0; i < chart->series_count; i++) {
        const struct series *series = &chart->series[i];

        if (!series->count)
            continue;
        fprintf(out, "# %s: position, value, low, high\n",
                text_printable(series->label ? series->label : "series"));
        for (size_t j = 0; j < series->count; j++) {
            struct estimate y = series->data[j].y;

            fprintf(out, "%.9g %.9g %.9g %.9g\n", series->data[j].x, y.value,
                    isfinite(y.low) ? y.low : y.value, isfinite(y.high) ? y.high : y.value);
        }
        fputs("\n\n", out);
    }
}

int script_write(const struct chart *chart, const char *directory, struct error *err)
{
    struct new_file file;

    TRY(new_file_open(&file, path_join(directory, text_format("%s.dat", chart->name)), err));
    put_data(file.stream, chart);
    TRY(new_file_commit(&file, err));
    TRY(new_file_open(&file, path_join(directory, text_format("%s.gp", chart->name)), err));
    put_script(file.stream, chart);
    return new_file_commit(&file, err);
}
