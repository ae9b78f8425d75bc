#include "util/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "util/mem.h"
#include "util/random.h"

/* A hash table of the interned strings. GLib has one, but the workers cannot link it. */
static struct {
    char **slots;
    size_t count;
    size_t capacity;
} pool;

static char **pool_slot(char **slots, size_t capacity, const char *text, size_t length)
{
    size_t at = random_hash(text, length) & (capacity - 1);

    while (slots[at] && (strncmp(slots[at], text, length) != 0 || slots[at][length]))
        at = (at + 1) & (capacity - 1);
    return &slots[at];
}

static void pool_grow(void)
{
    size_t capacity = pool.capacity ? 2 * pool.capacity : 512;
    char **slots = NEW(char *, capacity);

    for (size_t i = 0; i < pool.capacity; i++)
        if (pool.slots[i])
            *pool_slot(slots, capacity, pool.slots[i], strlen(pool.slots[i])) = pool.slots[i];
    free(pool.slots);
    pool.slots = slots;
    pool.capacity = capacity;
}

const char *text_slice(const char *start, size_t length)
{
    length = strnlen(start, length);
    if (2 * pool.count >= pool.capacity)
        pool_grow();
    char **slot = pool_slot(pool.slots, pool.capacity, start, length);
    if (!*slot) {
        *slot = memcpy(NEW(char, length + 1), start, length);
        pool.count++;
    }
    return *slot;
}

const char *text_intern(const char *text)
{
    return text ? text_slice(text, strlen(text)) : NULL;
}

const char *text_trimmed(const char *start, size_t length)
{
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    for (; length && isspace((unsigned char)*start); length--)
        start++;
    return text_slice(start, length);
}

void buffer_add(struct buffer *buffer, const char *bytes, size_t length)
{
    if (!buffer->data || buffer->length + length >= buffer->capacity) {
        /* Doubling a large buffer would take twice the memory that its contents need. */
        size_t step = buffer->capacity < 64 << 20 ? buffer->capacity : buffer->capacity / 8;

        buffer->capacity = MAX(buffer->capacity + step, buffer->length + length + 64);
        buffer->data = mem_resize(buffer->data, buffer->capacity, 1);
    }
    memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

static CX_PRINTF(2, 0) void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
{
    char *text;
    int length = vasprintf(&text, format, args);

    buffer_add(buffer, mem_checked(length < 0 ? NULL : text), (size_t)length);
    free(text);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

void buffer_separate(struct buffer *buffer, const char *separator)
{
    if (buffer->length)
        buffer_add(buffer, separator, strlen(separator));
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

const char *buffer_finish(struct buffer *buffer)
{
    const char *text = text_intern(buffer->data ? buffer->data : "");

    buffer_free(buffer);
    return text;
}

const char *text_format(const char *format, ...)
{
    struct buffer buffer = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&buffer, format, args);
    va_end(args);
    return buffer_finish(&buffer);
}

const char *text_lower(const char *text)
{
    struct buffer buffer = {0};

    for (; *text; text++)
        buffer_add(&buffer, &(char){(char)tolower((unsigned char)*text)}, 1);
    return buffer_finish(&buffer);
}

size_t text_sequence_length(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

const char *text_printable(const char *text)
{
    struct buffer buffer = {0};

    while (*text) {
        unsigned char byte = (unsigned char)*text;
        size_t length = text_sequence_length(text);
        bool upper_control = length == 2 && byte == 0xc2 && (unsigned char)text[1] < 0xa0;

        if (!length || byte < 0x20 || byte == 0x7f || upper_control) {
            buffer_printf(&buffer, "\\x%02x", byte);
            length = 1;
        } else {
            buffer_add(&buffer, text, length);
        }
        text += length;
    }
    return buffer_finish(&buffer);
}

/* These two run for every cell of a table, and most calls are decided by the first byte. */
bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && *a == *b && strcmp(a, b) == 0);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return !*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0);
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);

    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

size_t text_width(const char *text, size_t length)
{
    size_t width = 0;

    for (size_t i = 0; i < length && text[i]; i++)
        width += ((unsigned char)text[i] & 0xc0) != 0x80;
    return width;
}

int text_find(const char *const *list, const char *text)
{
    for (int i = 0; list && list[i]; i++)
        if (text_equal(list[i], text))
            return i;
    return -1;
}

const char *text_join(const char *const *list, const char *separator)
{
    struct buffer buffer = {0};

    for (size_t i = 0; list && list[i]; i++)
        buffer_printf(&buffer, "%s%s", i ? separator : "", list[i]);
    return buffer_finish(&buffer);
}

enum { LONGEST_WORD = 48 };

/* The number of edits that turn `a` into `b`. An edit inserts, deletes or replaces a letter, or
 * swaps two neighbours. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *text_nearest(const char *const *list, const char *text)
{
    const char *nearest = NULL;
    size_t length = strlen(text), least = length / 3 + 2;

    for (size_t i = 0; list && list[i]; i++) {
        size_t distance = edit_distance(list[i], text);

        if (length >= 3 && (strstr(list[i], text) || text_starts_with(text, list[i])))
            distance = MIN(distance, 2);
        if (distance < least && distance < length) {
            least = distance;
            nearest = list[i];
        }
    }
    return nearest;
}

const char *text_next_line(const char *text)
{
    text = strchrnul(text, '\n');
    return text + (*text == '\n');
}
