/* What a back end ran for a point. NULL, or an empty list, is "unknown". */
#ifndef CX_MODEL_IMPLEMENTATION_H
#define CX_MODEL_IMPLEMENTATION_H

#include <stdint.h>

#include "model/field.h"
#include "util/names.h"

/* The library that ran one layer, one pass of a layer, or an extra step such as padding. */
struct library_use {
    const char *library;
    const char *version;
    const char *algorithm; /* PyTorch does not say which one oneDNN or cuDNN chose */
    const char *pass; /* in training, the direction that it ran; NULL if it ran the whole layer */
    const char *scratch; /* "yes" if it needs memory besides its tensors, or "no" */
};

enum kernel_role { KERNEL_COMPUTES, KERNEL_CONVERTS, KERNEL_OTHER };
extern const char *const kernel_role_names[];

/* One kernel's part in one operation. */
struct kernel_use {
    const char *name;   /* shortened, so two kernels may share it */
    const char *symbol; /* as its library names it */
    enum kernel_role role;
    int64_t calls;
    double seconds; /* of all those calls */
};

/* It owns its lists. In {0} everything is unknown. */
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

/* Checks a kernel that came from a worker or a file: it needs a name, and figures that are
 * possible. If it has no symbol, its name is used. */
bool kernel_use_complete(struct kernel_use *kernel);

/* Replaces its kernels with a copy of the other's. */
void implementation_take_kernels(struct implementation *implementation,
                                 const struct implementation *from);
/* The slowest of its kernels that the other does not run, of any role or only of `*role`. NULL if
 * there is none. */
const struct kernel_use *implementation_extra_kernel(const struct implementation *implementation,
                                                     const struct implementation *other,
                                                     const enum kernel_role *role);
/* The time of its kernels that have the role. */
double implementation_seconds(const struct implementation *implementation, enum kernel_role role);
/* Adds what `next` ran, as the rest of a chain. */
void implementation_append(struct implementation *implementation,
                           const struct implementation *next);
bool implementation_uses(const struct implementation *implementation, const char *library);
void implementation_free(struct implementation *implementation);

#endif
