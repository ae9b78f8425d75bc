/* Strings. Every `const char *` returned here is interned: it lives until the process ends, and
 * equal strings share one address. So structs hold strings without owning them. */
#ifndef CX_UTIL_TEXT_H
#define CX_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

const char *text_intern(const char *text);
const char *text_slice(const char *start, size_t length);
const char *text_trimmed(const char *start, size_t length);
const char *text_format(const char *format, ...) CX_PRINTF(1, 2);
const char *text_lower(const char *text);

/* Control characters and invalid UTF-8 become visible escapes, such as \x1b. */
const char *text_printable(const char *text);

/* Either may be NULL, which equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* The start of the next line, or the text's end. */
const char *text_next_line(const char *text);

/* The length of the valid UTF-8 sequence at `text`, or 0. */
size_t text_sequence_length(const char *text);
/* Characters, not bytes, in the first `length` bytes. */
size_t text_width(const char *text, size_t length);

/* A NULL-terminated list, written in place. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* These three take NULL-terminated lists. text_find gives the position of `text`, or -1. */
int text_find(const char *const *list, const char *text);
const char *text_join(const char *const *list, const char *separator);
/* The word of the list for which `text` is most likely a typing error, or NULL if none is close. */
const char *text_nearest(const char *const *list, const char *text);

/* A growing string; {0} is empty. Its owner calls buffer_free or buffer_finish. */
struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

void buffer_add(struct buffer *buffer, const char *bytes, size_t length);
void buffer_printf(struct buffer *buffer, const char *format, ...) CX_PRINTF(2, 3);
/* Adds the separator unless the buffer is empty. */
void buffer_separate(struct buffer *buffer, const char *separator);
/* Interns the contents and frees the buffer. */
const char *buffer_finish(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
