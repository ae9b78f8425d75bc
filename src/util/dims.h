/* A short list of sizes: a tensor's shape, or one value for each spatial dimension. */
#ifndef CX_UTIL_DIMS_H
#define CX_UTIL_DIMS_H

#include <stdbool.h>
#include <stdint.h>

enum { DIMS_MAX = 5 };

struct dims {
    int count;
    int64_t at[DIMS_MAX];
};

/* A double, so that no shape can overflow it; exact for any tensor that fits in memory. */
double dims_product(const struct dims *dims);
bool dims_equal(const struct dims *a, const struct dims *b);
/* The strides of a dense tensor, in elements. With `channels_last` the second dimension varies
 * fastest. */
struct dims dims_strides(const struct dims *shape, bool channels_last);
/* To and from text such as "1x3x224x224". */
const char *dims_text(const struct dims *dims);
bool dims_parse(const char *text, struct dims *dims);

#endif
