/* Allocation for bookkeeping. Running out ends the process with a message; buffers whose size the
 * user chooses are checked against free memory first. */
#ifndef CX_UTIL_MEM_H
#define CX_UTIL_MEM_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ROUND_UP(value, step) (((value) + (step)-1) / (step) * (step))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

void *mem_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *mem_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
void *mem_copy(const void *from, size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for one more element. The capacity is implied: the next power of two. */
void *mem_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#define NEW(type, count) ((type *)mem_zeroed(count, sizeof(type)))

/* Appends to an array that began as NULL and has only ever grown this way. */
#define APPEND(array, count, ...)                                                                  \
    do {                                                                                           \
        (array) = mem_grow(array, count, sizeof(__typeof__(*(array))));                            \
        (array)[count] = (__VA_ARGS__);                                                            \
        (count)++;                                                                                 \
    } while (0)

#endif
