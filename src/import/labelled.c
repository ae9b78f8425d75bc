/* Logs with lines such as "step 3 took 20.9 ms". Each line is rewritten as a row of a table, so
 * that the rule for tables (roles.c) decides what each number is. The word before a number becomes
 * its heading, and the words in which the lines differ become the column `case`. */
#include <string.h>

#include "import/heading.h"
#include "import/log_line.h"
#include "util/mem.h"

/* The pattern is the first line with the commonest count of numbers. Returns false unless more than
 * half of the lines with numbers have that count. */
static bool find_pattern(const char *text, struct line *pattern, bool *words_differ)
{
    const char *firsts[NUMBERS_MAX + 1] = {0}, *words[NUMBERS_MAX + 1] = {0};
    size_t counts[NUMBERS_MAX + 1] = {0}, best = 1, total = 0;
    bool differ[NUMBERS_MAX + 1] = {0};

    for (; *text; text = text_next_line(text)) {
        split_line(text, pattern);
        size_t count = pattern->count;
        if (!counts[count]++) {
            firsts[count] = text;
            words[count] = pattern->words;
        }
        differ[count] |= words[count] != pattern->words;
        total += count > 0;
        best = count && counts[count] > counts[best] ? count : best;
    }
    if (2 * counts[best] <= total || !firsts[best])
        return false;
    split_line(firsts[best], pattern);
    *words_differ = differ[best];
    return true;
}

/* What may mark a number as a time, the surest first. */
enum sign { SIGN_UNIT, SIGN_NAME, SIGN_NOTHING_ELSE, SIGN_COUNT };

static bool has_sign(const struct line *line, const struct number *number, enum sign sign)
{
    struct heading heading = heading_read(number->name);
    bool is_fraction = strspn(number->cell.start, DIGITS) < number->cell.length;

    if (number->is_rate || number->is_aside)
        return false;
    if (sign == SIGN_UNIT)
        return number->has_own_unit || number->unit;
    if (sign == SIGN_NAME)
        return heading.claim != CLAIM_NONE;
    /* Taking a rate for a time would swap faster and slower in every verdict. */
    return (heading.meaning == MEANS_NOTHING || heading.meaning == MEANS_PART) &&
           (is_fraction || line->count == 1) && !number->next &&
           heading_read(line->words).meaning != MEANS_RESULT;
}

/* Marks the pattern's numbers that are times, and counts them. Several count only if each has a
 * unit. */
static size_t mark_times(const struct line *pattern, bool *is_time)
{
    for (enum sign sign = 0; sign < SIGN_COUNT; sign++) {
        size_t count = 0;

        for (size_t i = 0; i < pattern->count; i++) {
            is_time[i] = has_sign(pattern, &pattern->numbers[i], sign);
            count += is_time[i];
        }
        if (count)
            return count == 1 || sign == SIGN_UNIT ? count : 0;
    }
    return 0;
}

/* How many words all the lines share at their start and at their end. Such words, like INFO and
 * took, are left out of the names of the cases. */
struct shared_ends {
    size_t first, last;
};

static void narrow_ends(struct shared_ends *ends, const char *own_words, const char *other_words)
{
    SCOPED(names) own = {0}, other = {0};
    size_t first = 0, last = 0;

    names_split(&own, own_words, ' ');
    names_split(&other, other_words, ' ');
    size_t most = MIN(own.count, other.count);
    while (first < most && own.items[first] == other.items[first])
        first++;
    while (first + last < most &&
           own.items[own.count - 1 - last] == other.items[other.count - 1 - last])
        last++;
    *ends = (struct shared_ends){MIN(ends->first, first), MIN(ends->last, last)};
}

/* Compares every line with the pattern. A number keeps its name only if all the lines agree on it.
 * Otherwise it is named by the word after it, as the 100 of "old: 100 calls" is. */
static struct shared_ends compare_lines(const char *text, struct line *pattern)
{
    struct shared_ends ends = {SIZE_MAX, SIZE_MAX};
    bool names_differ[NUMBERS_MAX] = {0};
    struct line line;

    for (; *text; text = text_next_line(text)) {
        split_line(text, &line);
        if (line.count != pattern->count || line.words == pattern->words)
            continue;
        narrow_ends(&ends, line.words, pattern->words);
        for (size_t i = 0; i < line.count; i++)
            names_differ[i] |= line.numbers[i].name != pattern->numbers[i].name;
    }
    for (size_t i = 0; i < pattern->count; i++) {
        struct number *number = &pattern->numbers[i];

        if (names_differ[i])
            number->name = number->next && !number->has_own_unit ? number->next : "";
    }
    return ends;
}

static const char *case_of(const struct line *line, struct shared_ends ends)
{
    SCOPED(names) words = {0};

    names_split(&words, line->words, ' ');
    if (ends.first + ends.last >= words.count)
        return line->words;
    words.items[words.count - ends.last] = NULL;
    return text_join(words.items + ends.first, " ");
}

/* False if several times have no names of their own. */
static bool write_header(struct buffer *table, const struct line *pattern, const bool *is_time,
                         size_t times, bool has_case)
{
    SCOPED(names) names = {0};
    bool is_clear = true;

    if (has_case)
        names_add(&names, "case");
    for (size_t i = 0; i < pattern->count; i++) {
        const char *name = is_time[i] && times == 1 ? "time" : pattern->numbers[i].name;
        bool is_taken = text_find(names.items, name) >= 0;

        if (pattern->numbers[i].is_aside)
            continue;
        is_clear &= !is_time[i] || (*name && !is_taken);
        names_add(&names, *name && !is_taken ? name : i ? text_format("number %zu", i + 1) : "#");
    }
    buffer_printf(table, "%s\n", text_join(names.items, "\t"));
    return is_clear;
}

static void write_row(struct buffer *table, const struct line *line, const struct line *pattern,
                      const char *name)
{
    if (name)
        buffer_printf(table, "\"%s\"\t", name);
    for (size_t i = 0; i < line->count; i++) {
        const struct number *number = &line->numbers[i];

        if (!pattern->numbers[i].is_aside)
            buffer_printf(table, "%.*s%s\t", (int)number->cell.length, number->cell.start,
                          number->unit && !number->has_own_unit ? number->unit->name : "");
    }
}

/* Refuses a time such as "2m 9s". Leaving those lines out would drop just the slow ones. */
static int refuse_times_in_parts(struct builder *builder, const char *text, size_t count)
{
    struct line line;

    for (int number = 1; *text; number++, text = text_next_line(text)) {
        split_line(text, &line);
        if (!line.in_parts.length || line.count < count)
            continue;
        error_describe(builder->err, (struct where){builder->path, number},
                       "'%.*s' may be one time in two parts, or a setting and a time",
                       (int)MIN(line.in_parts.length, 60), line.in_parts.start);
        return error_hinted(
            builder->err, CX_EINPUT,
            "print each time as one number with one unit, after a word: took 129.2s");
    }
    return CX_OK;
}

/* The table gets a line for each of the log's, so that errors name the right one. */
static void write_rows(struct builder *builder, struct buffer *table, const char *text,
                       const struct line *pattern, const struct shared_ends *ends)
{
    size_t count = pattern->count;
    struct omission omitted = {0};
    int heading_line = 0, break_line = 0;
    bool has_rows = false;
    struct line line;

    for (int number = 1; *text; number++, text = text_next_line(text)) {
        split_line(text, &line);
        if (line.count == count) {
            write_row(table, &line, pattern, ends ? case_of(&line, *ends) : NULL);
            break_line = break_line ? break_line : heading_line;
            has_rows = true;
        } else if (cell_has_digit((struct cell){text, strcspn(text, "\n")})) {
            omission_add(&omitted, number);
        }
        if (line.count != count && has_rows && !heading_line && text[strspn(text, " \t")] != '\n')
            heading_line = number;
        buffer_add(table, "\n", 1);
    }
    builder_note_omission(builder, omitted, "most lines have another form");
    for (const struct number *number = pattern->numbers; number < pattern->numbers + count;
         number++)
        if (number->is_aside)
            builder_note(builder, "the number after '%s' on each line is left out", number->name);
    if (break_line)
        builder_note(builder,
                     "the times above and below line %d are pooled; if that line "
                     "begins another variant, name the variant on each line",
                     break_line);
}

int read_labelled_lines(struct builder *builder, const char *text, bool *found)
{
    SCOPED(buffer) table = {0};
    struct shared_ends ends = {0};
    struct line pattern;
    bool has_case = false, is_time[NUMBERS_MAX];

    *found = find_pattern(text, &pattern, &has_case);
    if (!*found)
        return CX_OK;
    TRY(refuse_times_in_parts(builder, text, pattern.count));
    size_t times = mark_times(&pattern, is_time);
    if (times && has_case)
        ends = compare_lines(text, &pattern);
    *found = times && write_header(&table, &pattern, is_time, times, has_case);
    if (!*found)
        return CX_OK;
    write_rows(builder, &table, text, &pattern, has_case ? &ends : NULL);
    /* The header is line 0, so that each row has the number of its line. */
    struct sheet sheet = {.header = {table.data, {builder->path, 0, 1}, '\t'}};
    int rc = rows_next(&sheet.header, builder->err);
    sheet.row = sheet.header;
    if (rc == CX_OK)
        rc = read_table(builder, &sheet);
    if (rc != CX_OK)
        builder->err->where.column = 0;
    return rc;
}
