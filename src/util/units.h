/* Quantities as people read and write them. */
#ifndef CX_UTIL_UNITS_H
#define CX_UTIL_UNITS_H

#include <stdbool.h>
#include <stddef.h>

struct unit {
    const char *name;
    double size;
};

/* Both end with a NULL name. */
extern const struct unit time_units[];
extern const struct unit byte_units[];

/* Letter case is ignored, and a micro sign reads as `u`. NULL if there is no such unit. */
const struct unit *units_find(const struct unit *units, const char *name);
/* A unit of time as tables write it: also "sec", "microseconds", "(ms)" and "ns/op". */
const struct unit *units_find_spelled(const char *start, size_t length);
/* The largest of ns, us, ms and s that `seconds` reaches. */
const struct unit *units_for_time(double seconds);

/* Reads a plain decimal number: no hexadecimal, `inf` or `nan`. Returns its end, or NULL. */
const char *units_scan_number(const char *text, double *number);
/* Reads a number with an optional unit, such as "20ms", in seconds or bytes. `*unit` is NULL if
 * the text names none. */
bool units_parse(const char *text, double *number, const struct unit **unit);

/* `digits` significant figures, never with an exponent. */
const char *units_figure(double value, int digits);
/* The shortest text that reads back as the same double. */
const char *units_exact(double value);
const char *units_time(double seconds);
const char *units_bytes(double bytes);
/* As an experiment file writes them: "20ms", "1GiB". */
const char *units_compact_time(double seconds);
const char *units_compact_bytes(double bytes);
const char *units_percent(double fraction);
/* "1 point", "2 points". */
const char *units_count(double count, const char *noun);

#endif
