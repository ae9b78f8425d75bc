/* A bare list of numbers: one to a line, or all in a row. */
#include <ctype.h>
#include <string.h>

#include "import/heading.h"
#include "import/numbers.h"
#include "util/mem.h"

#define SEPARATORS " \t,;\"'"

/* In fewer lines than this, the numbers before the commas may keep rising by chance. */
enum { LINES_FOR_A_SWEEP = 3 };

struct list {
    struct builder *builder;
    const char *title; /* the last line above the numbers; may be NULL */
    struct cell *items;
    size_t count;
    struct omission omitted;
    int break_line; /* of the first comment, title or gap among the numbers; 0 if there is none */
};

static struct cell trimmed_line(const char *line, struct where where)
{
    const char *start = line + strspn(line, " \t\""), *end = strchrnul(line, '\n');

    while (end > start && strchr(" \t\",;", end[-1]))
        end--;
    where.column = 1 + (int)(start - line);
    return (struct cell){start, (size_t)(end - start), where};
}

/* Whether the line holds only numbers, which a date does not. "nan" counts as one, so that it is
 * reported as a bad time and not skipped as a title. */
static bool is_bare(struct cell line)
{
    const char *at = line.start, *end = at + line.length;
    double ignored;

    if (cell_is_numeric(line) || (line.length == 3 && strncasecmp(at, "nan", 3) == 0))
        return true;
    while (at < end && (at = units_scan_number(at, &ignored)) &&
           (at >= end || strchr(SEPARATORS, *at)))
        at += strspn(at, SEPARATORS);
    return line.length && at && at >= end;
}

/* Whether it holds several numbers. A comma may be part of one, as in 1,5 and in 1,234.5. */
static bool has_several(struct cell line)
{
    const char *end = line.start + line.length, *comma = memchr(line.start, ',', line.length);

    if (!is_bare(line) || !isdigit((unsigned char)end[-1]))
        return false;
    if (strcspn(line.start, " \t;\n") < line.length)
        return true;
    if (!comma)
        return false;
    const char *point = memchr(line.start, '.', line.length);
    const char *first = point && point < comma ? point : comma;
    bool has_more_marks = point || comma != memrchr(line.start, ',', line.length);
    return has_more_marks && (first - line.start > 3 || strspn(first + 1, DIGITS) != 3 ||
                              (point && point != memrchr(line.start, '.', line.length)));
}

bool is_list(const char *text)
{
    for (; *text; text = text_next_line(text))
        if (is_bare(trimmed_line(text, (struct where){0})))
            return true;
    return false;
}

/* In "1,5 2,25" something else separates the numbers, so a comma between digits is part of one. */
static void add_row(struct list *list, struct cell line)
{
    const char *end = line.start + line.length;
    bool keeps_commas =
        strcspn(line.start, " \t;\n") < line.length && !memchr(line.start, '.', line.length);

    for (const char *at = line.start; at < end; at += strspn(at, SEPARATORS)) {
        struct cell item = {at, strcspn(at, SEPARATORS "\n"), line.where};

        while (keeps_commas && at[item.length] == ',' &&
               isdigit((unsigned char)at[item.length + 1]))
            item.length += 1 + strcspn(at + item.length + 1, SEPARATORS "\n");
        item.where.column += (int)(at - line.start);
        APPEND(list->items, list->count, item);
        at += item.length;
    }
}

static void collect(struct list *list, const char *text)
{
    struct where where = {list->builder->path, 1, 1};

    for (; *text && !is_bare(trimmed_line(text, where));
         text = text_next_line(text), where.line++) {
        struct cell line = trimmed_line(text, where);

        list->title = line.length ? text_slice(line.start, line.length) : list->title;
        if (cell_has_digit(line))
            omission_add(&list->omitted, where.line);
    }
    const char *second = text_next_line(text), *first_end = strchrnul(text, '\n');
    struct cell first = trimmed_line(text, where);
    bool is_alone = !second[strspn(second, " \t\n")];
    /* Several numbers on a line are a row of times only if it is the only line, or if it ends with
     * a comma. Otherwise they would be columns. */
    bool in_rows = is_alone || (first_end[-1] == ',' && memchr(first.start, ' ', first.length));
    bool is_spaced = false;

    /* There is no need to read on once the limit is passed, even allowing for a heading. */
    for (; *text && list->count <= SAMPLES_MAX + 1; text = text_next_line(text), where.line++) {
        struct cell line = trimmed_line(text, where);

        if (*line.start == '#' && cell_is_numeric(trimmed_line(line.start + 1, where)))
            omission_add(&list->omitted, where.line);
        if (!line.length || *line.start == '#' ||
            (!is_bare(line) && text_slice(line.start, line.length) == list->title)) {
            /* An empty line after the very first number means that the file is double-spaced. */
            is_spaced |= !line.length && list->count == 1;
            if ((line.length || !is_spaced) && !list->break_line)
                list->break_line = where.line;
            continue;
        }
        if (in_rows &&
            (has_several(line) || !cell_is_numeric(line) ||
             memchr(line.start, ',', line.length) != memrchr(line.start, ',', line.length)))
            add_row(list, line);
        else
            APPEND(list->items, list->count, line);
    }
}

static int refuse_columns(struct list *list, struct cell item, const char *why)
{
    error_describe(list->builder->err, item.where, "'%.*s' %s", (int)MIN(item.length, 60),
                   item.start, why);
    return error_hinted(list->builder->err, CX_EINPUT,
                        "columns need a header, such as size,time_ms; --decimal says which mark "
                        "begins the decimals of single numbers");
}

/* 16,412 may be one number, or a size and its time. If every line looks so, the user is warned. If
 * the first numbers also keep rising, as sizes would, the file is refused. */
static int check_for_columns(struct list *list)
{
    size_t pairs = 0, rises = 0;

    for (size_t i = 0; i < list->count; i++) {
        struct cell item = list->items[i];
        size_t before = strspn(item.start, DIGITS);
        bool is_pair = item.start[before] == ',' &&
                       before + 1 + strspn(item.start + before + 1, DIGITS) == item.length;

        if (has_several(item))
            return refuse_columns(list, item, "is several numbers on one line");
        if (isalpha((unsigned char)*item.start) && !is_bare(item)) {
            error_describe(list->builder->err, item.where, "'%.*s' is not a time",
                           (int)MIN(item.length, 60), item.start);
            return error_hinted(list->builder->err, CX_EINPUT,
                                "correct it, or remove its line; " HOW_TO_COMPARE);
        }
        pairs += is_pair;
        rises += i && strtol(item.start, NULL, 10) > strtol(list->items[i - 1].start, NULL, 10);
    }
    if (!pairs || pairs < list->count || list->builder->choices->decimal)
        return CX_OK;
    if (pairs >= LINES_FOR_A_SWEEP && rises == pairs - 1)
        return refuse_columns(list, list->items[0],
                              "may be one number with a comma in it, or two columns");
    builder_note(list->builder,
                 "'%.*s' is read as one number, not as two columns; columns need a header, "
                 "such as size,time_ms, and --decimal comma confirms this reading",
                 (int)MIN(list->items[0].length, 60), list->items[0].start);
    return CX_OK;
}

/* pandas writes the heading 0 above a series that has no name. A first 0 is taken for that, unless
 * other times are 0 or 1 as well. */
static bool begins_with_heading(const struct list *list)
{
    if ((list->title && heading_read(list->title).claim != CLAIM_NONE) || list->count < 2 ||
        list->items[0].length != 1 || *list->items[0].start != '0' ||
        list->items[0].where.line == list->items[1].where.line)
        return false;
    for (size_t i = 1; i < list->count; i++)
        if (strspn(list->items[i].start, "0.,") >= list->items[i].length ||
            (list->items[i].length == 1 && *list->items[i].start == '1'))
            return false;
    return true;
}

static int add_items(struct list *list)
{
    struct builder *builder = list->builder;
    const struct unit *unit = list->title ? heading_read(list->title).unit : NULL;
    size_t point, first = begins_with_heading(list);
    struct marks marks = {0};

    if (list->title && heading_read(list->title).is_rate)
        builder_note(builder,
                     "'%.60s' looks like a rate, but is read as times; " HOW_TO_TIME_A_RATE,
                     list->title);
    if (first)
        builder_note(builder, "the 0 at the top is left out, as the heading that pandas gives "
                              "a series; if it is a time, put the heading time above it");
    builder_note_omission(builder, list->omitted, "a comment or a title is no time");
    if (list->break_line && list->count &&
        list->items[list->count - 1].where.line > list->break_line)
        builder_note(builder, "the times above and below line %d are pooled; " HOW_TO_COMPARE,
                     list->break_line);
    TRY(check_for_columns(list));
    for (size_t i = first; i < list->count; i++)
        marks_survey(&marks, list->items[i]);
    TRY(marks_settle(&marks, 0, builder));
    TRY(builder_point(builder, NULL, (struct where){.file = builder->path}, &point));
    size_t visit = builder_visit(builder, point, 0, 0);
    for (size_t i = first; i < list->count; i++)
        TRY(number_add_sample(builder, visit, &marks, list->items[i], unit));
    builder->reading = text_format("%s (%s)", units_count((double)builder->samples, "time"),
                                   builder_units_used(builder));
    return CX_OK;
}

int read_list(struct builder *builder, const char *text)
{
    struct list list = {builder};

    collect(&list, text);
    int rc = add_items(&list);
    free(list.items);
    return rc;
}
