/* A time as a spreadsheet or a script wrote it. */
#ifndef CX_IMPORT_CELL_H
#define CX_IMPORT_CELL_H

#include "util/error.h"
#include "util/units.h"

/* `*decimal` is the file's decimal mark so far, 0 until one is seen: a file must keep to one, or
 * 1,234 could be read two ways. `*unit` is NULL unless the text ends in one. */
int cell_read_time(const char *text, size_t length, struct where where, char *decimal,
                   double *number, const struct unit **unit, struct error *err);

/* Whether a heading is `time`, perhaps with a unit as in time_ms or "Time (us)". `*suffix` is what
 * stood in the unit's place, "" if nothing did. */
bool cell_names_time(const char *heading, const char **suffix);
/* Knows spellings such as "sec" and "microseconds" too. */
const struct unit *cell_unit(const char *name);

#endif
