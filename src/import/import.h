/* Other tools' timings, read into a run. docs/analyze.md describes the formats. */
#ifndef CX_IMPORT_IMPORT_H
#define CX_IMPORT_IMPORT_H

#include "run/run.h"
#include "util/units.h"

enum { IMPORT_TEXT_MAX = 512 << 20, IMPORT_JSON_MAX = 64 << 20 };

/* What the user said about how to read the file. {0} leaves it all to the reader. */
struct import_choices {
    const struct unit *unit;  /* of times for which the file names none */
    struct names times, axes; /* a table's columns */
    char decimal;             /* a point or a comma */
    bool is_gated;            /* a build depends on the verdicts */
};

/* Fills in the axes, points, visits, provenance and state of a zeroed run. The format is told from
 * the contents; "-" is standard input. `*reading` says what was taken for what. */
int import_timings(const char *path, const struct import_choices *choices, struct run *run,
                   const char **reading, struct error *err);

#endif
