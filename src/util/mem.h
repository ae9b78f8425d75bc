/* Allocation for bookkeeping. Running out ends the process with a message; buffers whose size the
 * user chooses are checked against free memory first. */
#ifndef CX_UTIL_MEM_H
#define CX_UTIL_MEM_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ROUND_UP(value, step) (((value) + (step)-1) / (step) * (step))
/* GLib has these three too, but the workers do not use GLib. */
#ifndef CLAMP
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#endif

/* Returns `block`, which a library has allocated, and ends the process if that is NULL. */
void *mem_checked(void *block) __attribute__((returns_nonnull, visibility("hidden")));
void *mem_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *mem_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
void *mem_copy(const void *from, size_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for one more element. No capacity is stored: the array doubles whenever `count`
 * reaches a power of two. */
void *mem_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#define NEW(type, count) ((type *)mem_zeroed(count, sizeof(type)))

/* Declares a `struct type` on which type_free is called when it goes out of scope, so that its
 * function may return early. Like GLib's g_autofree, it needs an initial value. */
#define SCOPED(type) __attribute__((cleanup(type##_free))) struct type

/* Appends to an array that began as NULL and has only ever grown this way. */
#define APPEND(array, count, ...)                                                                  \
    do {                                                                                           \
        (array) = mem_grow(array, count, sizeof(__typeof__(*(array))));                            \
        (array)[count] = (__VA_ARGS__);                                                            \
        (count)++;                                                                                 \
    } while (0)

#endif
