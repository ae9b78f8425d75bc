#include "util/dims.h"

#include <errno.h>
#include <inttypes.h>

#include "util/text.h"

double dims_product(const struct dims *dims)
{
    double product = 1;

    for (int i = 0; i < dims->count; i++)
        product *= (double)dims->at[i];
    return product;
}

bool dims_equal(const struct dims *a, const struct dims *b)
{
    bool equal = a->count == b->count;

    for (int i = 0; equal && i < a->count; i++)
        equal = a->at[i] == b->at[i];
    return equal;
}

struct dims dims_strides(const struct dims *shape, bool channels_last)
{
    struct dims strides = {shape->count, {1, 1}};
    int64_t pitch = channels_last ? shape->at[1] : 1;

    for (int i = shape->count - 1; i >= 0; i--) {
        if (channels_last && i == 1)
            continue;
        strides.at[i] = pitch;
        pitch *= shape->at[i];
    }
    return strides;
}

const char *dims_text(const struct dims *dims)
{
    struct buffer text = {0};

    for (int i = 0; i < dims->count; i++)
        buffer_printf(&text, "%s%" PRId64, i ? "x" : "", dims->at[i]);
    return buffer_finish(&text);
}

bool dims_parse(const char *text, struct dims *dims)
{
    *dims = (struct dims){0};
    while (*text) {
        char *end;

        if (dims->count == DIMS_MAX || (dims->count && *text++ != 'x'))
            return false;
        errno = 0;
        dims->at[dims->count++] = strtoimax(text, &end, 10);
        if (errno || end == text)
            return false;
        text = end;
    }
    return true;
}
