#include "import/cell.h"

#include <string.h>

#include "util/mem.h"
#include "util/names.h"
#include "util/text.h"

enum { LONGEST_CELL = 100 };

const struct unit *cell_unit(const char *name)
{
    static const struct fact spellings[] = {
        {"sec", "s"},         {"second", "s"},   {"msec", "ms"},        {"millisecond", "ms"},
        {"milli", "ms"},      {"usec", "us"},    {"microsecond", "us"}, {"nsec", "ns"},
        {"nanosecond", "ns"}, {"minute", "min"},
    };
    const struct unit *unit = units_find(time_units, name);

    for (size_t i = 0; !unit && i < COUNT_OF(spellings); i++)
        if (text_equal(text_lower(name), spellings[i].name) ||
            text_equal(text_lower(name), text_format("%ss", spellings[i].name)))
            unit = units_find(time_units, spellings[i].value);
    return unit;
}

bool cell_names_time(const char *heading, const char **suffix)
{
    const char *lower = text_lower(heading);

    if (!text_starts_with(lower, "time"))
        return false;
    const char *rest = lower + strlen("time"), *start = rest + strspn(rest, " _-./([");
    start += text_starts_with(start, "in ") || text_starts_with(start, "in_") ? strlen("in ") : 0;
    size_t length = strcspn(start, ")]");
    *suffix = text_trimmed(start, length);
    bool bracketed = start[length] && !start[length + 1];
    return !*rest || bracketed || (start > rest && !start[length] && cell_unit(*suffix));
}

/* Of a point and a comma, the later is the decimal mark and the other groups thousands. */
static char decimal_mark(const char *text)
{
    const char *point = strrchr(text, '.'), *comma = strrchr(text, ',');

    return comma && (!point || comma > point) ? ',' : point ? '.' : 0;
}

int cell_read_time(const char *text, size_t length, struct where where, char *decimal,
                   double *number, const struct unit **unit, struct error *err)
{
    char copy[LONGEST_CELL + 1] = "", plain[LONGEST_CELL + 1] = "";

    memcpy(copy, text, MIN(length, LONGEST_CELL));
    char mark = decimal_mark(copy), *to = plain;
    for (const char *at = copy; *at; at++) {
        bool groups =
            (*at == '.' || *at == ',') && *at != mark && strspn(at + 1, "0123456789") == 3;

        if (!groups)
            *to++ = *at == mark ? '.' : *at;
    }
    const char *rest = length > LONGEST_CELL ? NULL : units_scan_number(plain, number);
    *unit = rest && *rest ? cell_unit(rest + strspn(rest, " ")) : NULL;
    if (!rest || (*rest && !*unit)) {
        error_describe(err, where, "%s",
                       length ? text_format("'%s' is not a time", copy) : "the time is missing");
        return error_hinted(err, CX_EINPUT, "correct it, or remove its row");
    }
    if (mark && *decimal && mark != *decimal) {
        error_describe(err, where,
                       "'%s' has '%c' where earlier times have '%c' as their decimal mark", copy,
                       mark, *decimal);
        return error_hinted(err, CX_EINPUT, "save the file without thousands separators");
    }
    *decimal = mark ? mark : *decimal;
    return CX_OK;
}
