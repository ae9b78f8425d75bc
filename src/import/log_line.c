#include "import/log_line.h"

#include <ctype.h>
#include <string.h>

#include "import/heading.h"
#include "util/mem.h"

static size_t word_length(const char *at)
{
    return strcspn(at, " \t\n,;:=|\"'()[]{}");
}

/* The length of the timestamp at `at`, or 0. A date counts only before a time of day, since by
 * itself it may name a case. */
static size_t clock_length(const char *at)
{
    size_t length = strspn(at, DIGITS "-:.T"), marks = 0;

    for (size_t i = 1; i + 1 < length; i++)
        marks += (at[i] == '-' || at[i] == ':') && isdigit((unsigned char)at[i - 1]);
    if (marks < 2 || !isdigit((unsigned char)*at))
        return 0;
    if (memchr(at, ':', length))
        return length + (at[length] == ',' ? strspn(at + length, "," DIGITS) : 0);
    const char *hours = at + length + (at[length] == ' ');
    return strspn(hours, DIGITS) == 2 && hours[2] == ':' ? length : 0;
}

/* Reads the number at `at`; its cell is empty if there is none. With `commas_separate`, a comma
 * ends the number even between digits. */
static struct number number_at(const char *at, bool commas_separate)
{
    struct number number = {.cell = {at, word_length(at)}};
    struct cell *cell = &number.cell;

    while (!commas_separate && at[cell->length] == ',' &&
           isdigit((unsigned char)at[cell->length + 1]))
        cell->length += 1 + word_length(at + cell->length + 1);
    cell->length -= cell->length > 1 && at[cell->length - 1] == '.';
    /* In "3/10", the number is 3. */
    if (at[strspn(at, DIGITS)] == '/' && strspn(at, DIGITS "/") == cell->length)
        cell->length = strspn(at, DIGITS);
    if (!cell_is_numeric(*cell))
        return (struct number){0};
    const char *unit = at + cell->length + (at[cell->length] == ' ');
    size_t length = word_length(unit);
    length -= length && unit[length - 1] == '.';
    if (unit > at + cell->length && units_find_spelled(unit, length) &&
        !strchr(":=", unit[length] ? unit[length] : ' '))
        cell->length += 1 + length;
    if (unit > at + cell->length && length && !isdigit((unsigned char)*unit))
        number.next = text_slice(unit, length);
    number.has_own_unit = !isdigit((unsigned char)at[cell->length - 1]);
    return number;
}

/* Whether the number is the second part of a time whose first part is at `before`, as in "2m 9.2s",
 * "2:20.15" and "took 2 100 us". `earlier` is that first part if it was read as a number, or NULL.
 */
static bool continues(const char *before, const struct number *earlier, const struct number *number)
{
    size_t digits = strspn(before, DIGITS);
    const char *mark = before + digits, *at = number->cell.start;

    if (!digits)
        return false;
    if (*mark == ':')
        return at == mark + 1 && strspn(at, DIGITS) == 2;
    if (!number->has_own_unit)
        return false;
    /* In "bs 32 125 ms" the 32 is a setting. So the two are one number only if the second begins
     * with 0, or if the word before the first names a time. */
    if (*mark == ' ' && at == mark + 1)
        return digits <= 3 && strspn(at, DIGITS) == 3 && earlier &&
               (*at == '0' || heading_read(earlier->name).claim != CLAIM_NONE);
    return text_find(WORDS("h", "m", "min"), text_trimmed(mark, (size_t)(at - mark))) >= 0;
}

/* `since` is where the text that leads up to the number begins. */
static void name_number(struct number *number, const char *name, const char *since)
{
    const char *at = number->cell.start;
    struct heading own = heading_read(name),
                   phrase = heading_read(
                       text_trimmed(since, (size_t)(at - since) - (at > since && at[-1] == '=')));

    number->name = name;
    number->is_aside = text_find(WORDS("\u00b1", "+/-", "+-", "eta"), text_lower(name)) >= 0;
    number->is_rate = !number->has_own_unit && phrase.is_rate && own.claim < CLAIM_WORD;
    number->unit = number->is_rate ? NULL : phrase.unit ? phrase.unit : own.unit;
}

static void add_word(struct buffer *words, const char *start, size_t length)
{
    if (length) {
        buffer_separate(words, words->length && start[-1] == '=' ? "=" : " ");
        buffer_add(words, start, length);
    }
}

void split_line(const char *start, struct line *line)
{
    struct buffer words = {0};
    const char *at = start, *name = "", *since = start, *before = "";

    line->count = 0;
    line->in_parts = (struct cell){0};
    while (*at && *at != '\n' && start[strspn(start, " \t")] != '#') {
        struct number number = number_at(at, at > start && at[-1] == ',');
        const struct number *earlier = line->count ? &line->numbers[line->count - 1] : NULL;
        size_t length = word_length(at);

        if (clock_length(at) || !length) {
            at += MAX(clock_length(at), 1);
            continue;
        }
        if (!number.cell.length) {
            name = text_slice(at, length);
            add_word(&words, at, length);
        } else if (line->count == NUMBERS_MAX) {
            line->count = 0;
            break;
        } else {
            name_number(&number, name, since);
            if (continues(before, earlier && earlier->cell.start == before ? earlier : NULL,
                          &number))
                line->in_parts = (struct cell){before, (size_t)(at - before) + number.cell.length};
            line->numbers[line->count++] = number;
            length = number.cell.length + word_length(at + number.cell.length);
            /* The 4 of 1/4 may be all that tells two cases apart. */
            if (at[number.cell.length] == '/')
                add_word(&words, at + number.cell.length, length - number.cell.length);
            name = "";
            since = at + length;
        }
        before = at;
        at += length;
    }
    line->words = buffer_finish(&words);
}
