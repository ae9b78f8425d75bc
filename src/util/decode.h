/* Text files as editors save them. */
#ifndef CX_UTIL_DECODE_H
#define CX_UTIL_DECODE_H

#include "util/error.h"
#include "util/text.h"

/* Rewrites `text` as UTF-8 with "\n" line ends. It may be UTF-8 or UTF-16, with or without a
 * byte-order mark, UTF-32 with one, or Windows-1252. No-break spaces become plain ones, and those
 * of zero width are dropped. Binary data is bad input. */
int decode_text(struct buffer *text, const char *file, struct error *err);

/* path_read, then decode_text. The caller frees `text->data` after a success. */
int decode_file(const char *path, size_t limit, struct buffer *text, struct error *err);

#endif
