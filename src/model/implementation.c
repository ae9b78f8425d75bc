#include "model/implementation.h"

#include "util/mem.h"
#include "util/text.h"

const char *const kernel_role_names[] = {"compute", "conversion", "other", NULL};

const struct field library_use_fields[] = {
    FIELD(library_use, library, TEXT),
    FIELD(library_use, version, TEXT),
    FIELD(library_use, algorithm, TEXT),
    FIELD(library_use, pass, TEXT),
    {0},
};

const struct field kernel_use_fields[] = {
    FIELD(kernel_use, name, TEXT),
    CHOICE(kernel_use, role, kernel_role_names),
    FIELD(kernel_use, calls, INT),
    {0},
};

void implementation_add_kernel(struct implementation *implementation, struct kernel_use kernel)
{
    for (size_t i = 0; i < implementation->kernel_count; i++) {
        struct kernel_use *known = &implementation->kernels[i];

        if (text_equal(known->name, kernel.name) && known->role == kernel.role) {
            known->calls += kernel.calls;
            return;
        }
    }
    APPEND(implementation->kernels, implementation->kernel_count, kernel);
}

void implementation_append(struct implementation *implementation, const struct implementation *next)
{
    implementation->name = implementation->name && next->name
                               ? text_format("%s, then %s", implementation->name, next->name)
                               : next->name;
    implementation->framework = next->framework;
    for (size_t i = 0; i < next->library_count; i++)
        APPEND(implementation->libraries, implementation->library_count, next->libraries[i]);
    for (size_t i = 0; i < next->kernel_count; i++)
        APPEND(implementation->kernels, implementation->kernel_count, next->kernels[i]);
}

bool implementation_uses(const struct implementation *implementation, const char *library)
{
    for (size_t i = 0; i < implementation->library_count; i++)
        if (text_equal(implementation->libraries[i].library, library))
            return true;
    return false;
}

void implementation_free(struct implementation *implementation)
{
    free(implementation->libraries);
    free(implementation->kernels);
    *implementation = (struct implementation){0};
}
