#include "worker/libraries.h"

#include <link.h>
#include <string.h>

#include "util/text.h"

struct search {
    const char *prefix;
    const char *path;
};

static int look_at(struct dl_phdr_info *library, size_t size, void *context)
{
    struct search *search = context;
    const char *slash = strrchr(library->dlpi_name, '/');

    (void)size;
    if (slash && text_starts_with(slash + 1, search->prefix))
        search->path = text_intern(library->dlpi_name);
    return search->path != NULL;
}

const char *libraries_find_loaded(const char *prefix)
{
    struct search search = {.prefix = prefix};

    dl_iterate_phdr(look_at, &search);
    return search.path;
}
