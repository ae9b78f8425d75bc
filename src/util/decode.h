/* Text files as editors save them. */
#ifndef CX_UTIL_DECODE_H
#define CX_UTIL_DECODE_H

#include "util/error.h"
#include "util/text.h"

/* Rewrites `text` as UTF-8 with "\n" line ends, from UTF-8, UTF-16 or UTF-32 (with or without a
 * byte-order mark) or Windows-1252. No-break spaces become plain ones. Binary data is bad input. */
int decode_text(struct buffer *text, const char *file, struct error *err);

/* path_read, then decode_text. The caller frees `text->data` after a success. */
int decode_file(const char *path, size_t limit, struct buffer *text, struct error *err);

#endif
