/* Lists as Python, NumPy and PyTorch print them: [1.5, 2], array([1.5 2.]), [np.float64(1.5)],
 * old: [1.5, 2] and {'old': [1.5, 2]}. Each innermost list is a series, named by the text before
 * it, or else by that after it. */
#include <ctype.h>
#include <string.h>

#include "import/heading.h"
#include "import/numbers.h"
#include "util/mem.h"

#define ITEM_ENDS " \t\n,;'\"()[]"

struct printed_list {
    const char *label;
    size_t first, count;     /* positions in the printout's items */
    const struct unit *unit; /* the unit after the list; may be NULL */
};

struct printout {
    const char *at;
    struct where where;
    struct cell *items;
    size_t item_count;
    struct printed_list *lists;
    size_t list_count;
    const char *title; /* the last line above the lists that names a unit */
    bool is_nested;
    struct where unclosed;   /* where a list begins that never ends; its line is 0 if none does */
    struct where unclear;    /* likewise, where it is unclear which list a name belongs to */
    struct omission omitted; /* times outside any list */
};

static void advance(struct printout *printout, size_t length)
{
    where_advance(&printout->at, &printout->where, length);
}

/* The bracket that closes the one which is open at `at`, or the text's end. */
static const char *closing_bracket(const char *at)
{
    for (int depth = 1; *at; at++)
        if (!(depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']')))
            break;
    return at;
}

/* Whether a number is the first thing in the brackets, after any calls such as np.float64(. */
static bool opens_list(const char *at)
{
    enum { LONGEST_OPENING = 200 };
    const char *start = at;
    size_t length;

    for (; at - start < LONGEST_OPENING; at += length) {
        at += strspn(at, " \t\n'\"([");
        length = strcspn(at, ITEM_ENDS);
        if (at[length] != '(')
            return cell_is_numeric((struct cell){at, length}) ||
                   text_find(WORDS("nan", "NaN", "inf", "None"), text_slice(at, MIN(length, 5))) >=
                       0;
    }
    return false;
}

/* Where the next list on this line opens, or else the line's end. */
static const char *next_list(const char *at)
{
    at += strcspn(at, "([\n");
    while ((*at == '(' || *at == '[') && !opens_list(at))
        at += 1 + strcspn(at + 1, "([\n");
    return at;
}

static bool has_fraction(const char *at, const char *end)
{
    for (; at + 1 < end; at++)
        if (isdigit((unsigned char)*at) && at[1] == '.' && isdigit((unsigned char)at[2]))
            return true;
    return false;
}

static bool has_number_with_unit(const char *at, const char *end)
{
    for (; at + 1 < end; at++) {
        const char *after = at + 1 + (at[1] == ' ');

        if (isdigit((unsigned char)*at) && units_find_spelled(after, strcspn(after, ITEM_ENDS ":")))
            return true;
    }
    return false;
}

/* Whole numbers, such as that of "run 3", are no times. */
static bool has_time(const char *at, const char *end)
{
    return has_fraction(at, end) || has_number_with_unit(at, end);
}

/* Whether the brackets are only part of a log's line, as in "[3] took 1.5 ms". In
 * "p=0.5: [1.5, 1.6]" they are a list of times, although a fraction stands beside them. */
static bool is_part_of_a_line(const char *start, const char *open, const char *rest)
{
    const char *next = rest + strcspn(rest, "([\n");

    if (!has_fraction(open, rest))
        return has_time(start, open) || has_time(rest, next);
    return has_number_with_unit(start, open) ||
           (has_fraction(start, open) &&
            heading_read(text_slice(start, (size_t)(open - start))).claim != CLAIM_NONE) ||
           (*next != '(' && *next != '[' && has_time(rest, next));
}

static bool has_only_whole_numbers(const char *start, const char *end)
{
    return start + strspn(start, DIGITS " \t,") >= end && start + strspn(start, " \t,") < end;
}

/* The text before a list, without its punctuation and without a call such as array. */
static const char *label_between(const char *start, const char *end)
{
    if (*end == '(')
        while (end > start && (isalnum((unsigned char)end[-1]) || strchr("._", end[-1])))
            end--;
    while (end > start && strchr(" \t:=,'\"{}", end[-1]))
        end--;
    while (start < end && strchr(" \t,'\"{}#", *start))
        start++;
    return text_slice(start, (size_t)(end - start));
}

static void read_items(struct printout *printout, const char *end, const char *label)
{
    bool is_new = true;

    while (printout->at < end) {
        const char *at = printout->at;
        struct cell item = {at, strcspn(at, ITEM_ENDS), printout->where};
        const char *unit = at + item.length + (at[item.length] == ' ');
        size_t unit_length = strcspn(unit, ITEM_ENDS);

        if (!item.length) {
            is_new |= *at == '[' || *at == '(';
            advance(printout, 1);
        } else if (at[item.length] == '(') {
            advance(printout, item.length + 1); /* a call around a number, which is no new list */
        } else if (memchr(at, '=', item.length)) {
            advance(printout,
                    (size_t)(closing_bracket(at) - at)); /* dtype=float32 and what follows */
        } else {
            if (unit > at + item.length && units_find_spelled(unit, unit_length))
                item.length += 1 + unit_length;
            if (is_new)
                APPEND(printout->lists, printout->list_count,
                       (struct printed_list){label, printout->item_count});
            is_new = false;
            APPEND(printout->items, printout->item_count, item);
            printout->lists[printout->list_count - 1].count++;
            advance(printout, item.length);
        }
    }
}

/* Reads what follows a list: a unit, and the list's name unless one stood before it. This applies
 * to the lists from `first` on. `place` counts the brackets that came earlier on the line. */
static void read_ending(struct printout *printout, size_t first, size_t place, bool line_is_named)
{
    const char *word = printout->at + strspn(printout->at, " \t");
    size_t length = strcspn(word, ITEM_ENDS ":=");
    const struct unit *unit =
        word[length] == ':' || word[length] == '=' ? NULL : units_find_spelled(word, length);

    if (unit)
        advance(printout, (size_t)(word + length - printout->at));
    for (size_t i = first; i < printout->list_count; i++)
        printout->lists[i].unit = unit;
    const char *end = next_list(printout->at);
    /* R prints [1] before a row of numbers, and those are no name. */
    if ((*end && *end != '\n') || has_only_whole_numbers(printout->at, end))
        return;
    const char *name = label_between(printout->at, end);
    if (!line_is_named && *name && strspn(name, ")];.") < strlen(name)) {
        if (place)
            printout->unclear = printout->where;
        for (size_t i = first; i < printout->list_count; i++)
            printout->lists[i].label = name;
    }
    advance(printout, (size_t)(end - printout->at));
}

static void scan(struct printout *printout)
{
    const char *label = "";
    size_t place = 0;
    bool line_is_named = false;

    while (*printout->at) {
        const char *start = printout->at, *open = next_list(start);
        bool is_list = *open && *open != '\n' && start[strspn(start, " \t")] != '#';
        const char *close = is_list ? closing_bracket(open + 1) : open,
                   *rest = close + (is_list && *close);

        place = printout->where.column == 1 ? 0 : place + 1;
        if (is_list && is_part_of_a_line(start, open, rest)) {
            omission_add(&printout->omitted, printout->where.line);
            advance(printout, (size_t)(text_next_line(close) - start));
            continue;
        }
        open = is_list ? open : strchrnul(start, '\n');
        bool is_times = !is_list && (has_time(start, open) || has_only_whole_numbers(start, open));
        const char *own = is_times ? "" : label_between(start, open);
        if (is_times)
            omission_add(&printout->omitted, printout->where.line);
        label = *own ? own : label;
        line_is_named = place ? line_is_named : *own != 0;
        if (!is_list && *own && !printout->item_count && heading_read(own).unit)
            printout->title = own;
        advance(printout, (size_t)(open - start) + (!is_list && *open));
        if (!is_list)
            continue;
        size_t before = printout->list_count;
        if (!*close)
            printout->unclosed = printout->where;
        if (strchr(own, '{'))
            printout->unclear = printout->where;
        read_items(printout, rest, label);
        read_ending(printout, before, place, line_is_named);
        printout->is_nested |= printout->list_count > before + 1;
    }
}

/* Joins lists of one number each, which come from a column vector or from tensor(1.5) and
 * tensor(1.6) on lines of their own. */
static void join_single_numbers(struct printout *printout)
{
    if (!printout->list_count || printout->list_count != printout->item_count)
        return;
    for (size_t i = 1; i < printout->list_count; i++)
        if (printout->lists[i].label != printout->lists[0].label)
            return;
    printout->lists[0].count = printout->item_count;
    printout->list_count = 1;
}

static int check(const struct printout *printout, struct error *err)
{
    if (printout->unclosed.line)
        return error_at(err, CX_EINPUT, printout->unclosed,
                        "this list is never closed, so the file is cut short");
    if (printout->unclear.line) {
        error_describe(err, printout->unclear, "it is not clear which name belongs to which list");
        return error_hinted(err, CX_EINPUT, "print each on a line of its own, as old: [1.5, 1.6]");
    }
    for (size_t i = 0; i < printout->item_count; i++) {
        if (text_starts_with(printout->items[i].start, "...")) {
            error_describe(err, printout->items[i].where,
                           "'...' stands for times that were not printed");
            return error_hinted(err, CX_EINPUT, "print times.tolist(), or use numpy.savetxt");
        }
    }
    if (!printout->is_nested || printout->list_count == 1 ||
        printout->list_count < printout->lists[0].count)
        return CX_OK;
    error_describe(err, printout->items[0].where,
                   "these %zu inner lists may be series of times, or the rows of a table",
                   printout->list_count);
    return error_hinted(err, CX_EINPUT,
                        "print each series on a line of its own, or write a CSV with a header");
}

static bool is_shape(const struct printout *printout, const struct printed_list *list)
{
    const struct cell *first = &printout->items[list->first], *last = first + list->count - 1;
    const char *label = text_lower(list->label);

    return list->count <= DIMS_MAX && !has_time(first->start, last->start + last->length) &&
           (strstr(label, "shape") || strstr(label, "size") || text_equal(label, "input"));
}

/* Losses, rates and shapes are printed beside times. */
static int keep_only_times(struct builder *builder, struct printout *printout)
{
    SCOPED(names) others = {0};
    size_t kept = 0;

    for (size_t i = 0; i < printout->list_count; i++) {
        struct printed_list list = printout->lists[i];

        if (is_shape(printout, &list) ||
            (heading_read(list.label).meaning == MEANS_RESULT && !list.unit))
            names_add(&others, text_format("'%.40s'", list.label));
        else
            printout->lists[kept++] = list;
    }
    printout->list_count = kept;
    const char *named = others.count ? text_join(others.items, ", ") : NULL;
    if (named && kept)
        builder_note(builder, "these lists are left out, as no times: %s", named);
    if (kept)
        return CX_OK;
    builder_refuse(builder, text_format("these lists do not seem to hold times: %s", named));
    return error_hinted(builder->err, CX_EINPUT,
                        HOW_TO_TIME_A_RATE "; if they are times, rename them");
}

static int add_lists(struct builder *builder, const struct printout *printout)
{
    const struct unit *unit = NULL;
    struct marks marks = {.decimal = '.'};
    bool has_several = printout->list_count > 1, has_names = false;

    for (size_t i = 1; i < printout->list_count; i++)
        has_names |= printout->lists[i].label != printout->lists[0].label;
    if (has_several)
        names_add(&builder->run->axes, "case");
    for (size_t i = 0; i < printout->list_count; i++) {
        const struct printed_list *list = &printout->lists[i];
        struct heading heading = heading_read(list->label);
        const char *name = has_names && *heading.stem
                               ? builder_unique_name(builder, heading.stem, NULL)
                               : text_format("list %zu", i + 1);
        size_t point;

        unit = list->unit     ? list->unit
               : heading.unit ? heading.unit
               : i            ? unit
                              : heading_read(printout->title).unit;
        TRY(builder_point(builder, &name, printout->items[list->first].where, &point));
        size_t visit = builder_visit(builder, point, 0, 0);
        for (size_t j = 0; j < list->count; j++)
            TRY(number_add_sample(builder, visit, &marks, printout->items[list->first + j], unit));
    }
    if (has_several && !has_names)
        builder_note(builder,
                     "the %zu lists are compared as variants; if they are parts "
                     "of one series, print them as one list",
                     printout->list_count);
    builder_note_omission(builder, printout->omitted, "only the lists are read");
    builder->reading =
        text_format("%s in %s (%s)", units_count((double)builder->samples, "time"),
                    units_count((double)printout->list_count, "list"), builder_units_used(builder));
    return CX_OK;
}

int read_printed_lists(struct builder *builder, const char *text, bool *found)
{
    struct printout printout = {text, {builder->path, 1, 1}, .title = ""};

    scan(&printout);
    join_single_numbers(&printout);
    /* If there are times outside them, a few numbers in brackets are probably a shape. */
    *found = printout.item_count > printout.omitted.count &&
             (printout.item_count > DIMS_MAX || !printout.omitted.count);
    int rc = *found ? check(&printout, builder->err) : CX_OK;
    if (*found && rc == CX_OK)
        rc = keep_only_times(builder, &printout);
    if (*found && rc == CX_OK)
        rc = add_lists(builder, &printout);
    free(printout.items);
    free(printout.lists);
    return rc;
}
