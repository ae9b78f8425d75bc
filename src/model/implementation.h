/* What a back end ran for a point. NULL, or an empty list, is "unknown". */
#ifndef CX_MODEL_IMPLEMENTATION_H
#define CX_MODEL_IMPLEMENTATION_H

#include <stdint.h>

#include "model/field.h"
#include "util/names.h"

/* The code that carried out one layer or one pass of it, or one step beside the layers, such as a
 * padding. */
struct library_use {
    const char *library;
    const char *version;
    const char *algorithm; /* PyTorch does not say which one oneDNN or cuDNN chose */
    const char *pass; /* in training, the direction that it ran; NULL if it ran the whole layer */
};

enum kernel_role { KERNEL_COMPUTES, KERNEL_CONVERTS, KERNEL_OTHER };
extern const char *const kernel_role_names[];

/* Of one operation. */
struct kernel_use {
    const char *name;
    enum kernel_role role;
    int64_t calls;
};

/* It owns its lists; {0} knows nothing. */
struct implementation {
    const char *name;      /* all of it in one line, for people; nothing is decided from it */
    const char *framework; /* through which the libraries were called; NULL if there is none */
    struct library_use *libraries;
    size_t library_count;
    struct kernel_use *kernels;
    size_t kernel_count;
};

extern const struct field library_use_fields[];
extern const struct field kernel_use_fields[];

/* Adds to the calls of a kernel that is listed already. */
void implementation_add_kernel(struct implementation *implementation, struct kernel_use kernel);
/* Adds what `next` ran, as the rest of a chain. */
void implementation_append(struct implementation *implementation,
                           const struct implementation *next);
bool implementation_uses(const struct implementation *implementation, const char *library);
void implementation_free(struct implementation *implementation);

#endif
