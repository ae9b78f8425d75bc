#include "util/mem.h"

#include <stdio.h>
#include <string.h>

void *mem_checked(void *block)
{
    if (!block) {
        fputs("convexp: out of memory\n", stderr);
        exit(1);
    }
    return block;
}

void *mem_zeroed(size_t count, size_t size)
{
    return mem_checked(calloc(MAX(count, 1), size));
}

void *mem_resize(void *block, size_t count, size_t size)
{
    return mem_checked(reallocarray(block, MAX(count, 1), size));
}

void *mem_copy(const void *from, size_t count, size_t size)
{
    void *copy = mem_resize(NULL, count, size);

    return count ? memcpy(copy, from, count * size) : copy;
}

void *mem_grow(void *array, size_t count, size_t size)
{
    if (array && (count & (count - 1)) != 0)
        return array;
    return mem_resize(array, 2 * count, size);
}
