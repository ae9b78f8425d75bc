/* Other tools' timings, read into a run. docs/analyze.md describes the formats. */
#ifndef CX_IMPORT_IMPORT_H
#define CX_IMPORT_IMPORT_H

#include "model/run.h"
#include "util/units.h"

enum { IMPORT_TEXT_MAX = 512 << 20, IMPORT_JSON_MAX = 64 << 20 };

/* Fills in the axes, points, visits, provenance and state of a zeroed run. The format is told from
 * the contents; "-" is standard input. `unit` (may be NULL) serves where the file names none. */
int import_timings(const char *path, const struct unit *unit, struct run *run, struct error *err);

#endif
