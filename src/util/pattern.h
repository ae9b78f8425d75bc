/* Perl's regular expressions, on bytes. Each call compiles its pattern, which is too slow for
 * something that is done for every row of a large file. */
#ifndef CX_UTIL_PATTERN_H
#define CX_UTIL_PATTERN_H

#include "util/text.h"

/* Searches the first `length` bytes of `text`. Returns the match, interned, or NULL if there is
 * none. If the pattern has a \K, only what follows that is returned. */
const char *pattern_find(const char *pattern, const char *text, size_t length);
/* Replaces each match. */
void pattern_replace(struct buffer *text, const char *pattern, const char *replacement);

#endif
