/* A bare list of numbers: one to a line, or in a row as a script prints an array. */
#include <ctype.h>
#include <string.h>

#include "import/builder.h"
#include "import/cell.h"

#define LIST_SEPARATORS " \t,;[]()\"'"

struct list {
    struct builder *builder;
    struct where where;
    size_t visit;
    char decimal;
    const struct unit *unit; /* from a heading such as latency_ms */
};

static int add(struct list *list, const char *text, size_t length, struct where where)
{
    const struct unit *unit;
    double number;

    TRY(cell_read_time(text, length, where, &list->decimal, &number, &unit, list->builder->err));
    return builder_sample(list->builder, list->visit,
                          number * builder_unit(list->builder, unit ? unit : list->unit), where);
}

static int add_row(struct list *list, const char *line, const char *end)
{
    for (const char *at = line + strspn(line, LIST_SEPARATORS); at < end;
         at += strspn(at, LIST_SEPARATORS)) {
        size_t length = strcspn(at, LIST_SEPARATORS "\n");

        TRY(add(list, at, length,
                (struct where){list->where.file, list->where.line, 1 + (int)(at - line)}));
        at += length;
    }
    return CX_OK;
}

static int add_alone(struct list *list, const char *line, const char *end)
{
    const char *start = line + strspn(line, " \t\"");

    while (end > start && strchr(" \t\",;", end[-1]))
        end--;
    return start >= end
               ? CX_OK
               : add(list, start, (size_t)(end - start),
                     (struct where){list->where.file, list->where.line, 1 + (int)(start - line)});
}

static bool starts_with_number(const char *line)
{
    line += strspn(line, " \t\"[(");
    line += *line == '-' || *line == '+';
    return isdigit((unsigned char)line[*line == '.']);
}

static const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

/* Lines of words above the numbers are a title; the last word may be their unit. */
static const char *skip_title(struct list *list, const char *text)
{
    for (; *text && !starts_with_number(text) && text[strspn(text, " \t")] != '[';
         text = next_line(text), list->where.line++) {
        const char *end = strchrnul(text, '\n'), *word;

        while (end > text && strchr(" )]\"", end[-1]))
            end--;
        for (word = end; word > text && !strchr(" _([/", word[-1]);)
            word--;
        if (end > text)
            list->unit = word > text ? cell_unit(text_slice(word, (size_t)(end - word))) : NULL;
    }
    return text;
}

int read_list(struct builder *builder, const char *text)
{
    struct list list = {builder, {builder->path, 1, 1}};
    size_t point;

    text = skip_title(&list, text);
    const char *second = next_line(text), *first_end = text + strcspn(text, "\n");
    /* Several numbers on each of several lines would be columns, unless brackets make them one
     * list. */
    bool in_rows = strchr("[(", text[strspn(text, " \t")]) || !second[strspn(second, " \t\n")] ||
                   (first_end[-1] == ',' && memchr(text, ' ', (size_t)(first_end - text)));
    TRY(builder_point(builder, NULL, list.where, &point));
    list.visit = builder_visit(builder, point, 0, 0);
    for (; *text; text = next_line(text), list.where.line++) {
        if (text[strspn(text, " \t")] == '#')
            continue;
        int rc = (in_rows ? add_row : add_alone)(&list, text, strchrnul(text, '\n'));
        if (rc != CX_OK && !builder->samples)
            error_hint(builder->err, "give one number on each line, or a CSV whose header has a "
                                     "column named time, such as time_ms");
        TRY(rc);
    }
    return CX_OK;
}
