/* Quotes any text so that gnuplot draws it exactly as typed, and never executes it. */
#ifndef CX_REPORT_FIGURES_QUOTING_H
#define CX_REPORT_FIGURES_QUOTING_H

#include <stddef.h>

enum picture_format { FORMAT_PNG, FORMAT_SVG };

/* Text of more than `most` characters loses its middle. */
const char *quoting_text(const char *text, size_t most, enum picture_format format);
/* For a tic, whose label gnuplot also reads as a format. */
const char *quoting_tic(const char *text, size_t most, enum picture_format format);

#endif
