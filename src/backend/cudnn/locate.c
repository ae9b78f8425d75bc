/* The libraries are looked for in these places, in order: LD_LIBRARY_PATH, CONVEXP_CUDA_PATH, what
 * configure found, CUDA_HOME and /usr/local/cuda. A few usual subfolders of each are searched too.
 * A library that is in none of them is left to the system's loader. */
#include "backend/cudnn/locate.h"

#include <dlfcn.h>
#include <string.h>

#include "util/mem.h"
#include "util/names.h"
#include "util/path.h"
#include "util/text.h"

#define CUDNN_LIBRARY "libcudnn.so.9"

/* Where a place has both runtimes, CUDA 12's is taken, since it works with either driver. */
static const char *const RUNTIMES[] = {"libcudart.so.12", "libcudart.so.13", NULL};

/* The path of the first of the libraries that the place has, or NULL. */
static const char *find_in(const char *place, const char *const *libraries)
{
    /* Under site-packages/nvidia, CUDA 13's wheels share a folder, and CUDA 12's have one each. */
    static const char *const below[] = {"",
                                        "/lib64",
                                        "/lib",
                                        "/cudnn/lib",
                                        "/cu13/lib",
                                        "/cublas/lib",
                                        "/cuda_runtime/lib",
                                        "/cuda_nvrtc/lib"};

    for (; *libraries; libraries++)
        for (size_t i = 0; i < COUNT_OF(below); i++)
            if (path_exists(text_format("%s%s/%s", place, below[i], *libraries)))
                return path_join(text_format("%s%s", place, below[i]), *libraries);
    return NULL;
}

static struct names list_places(void)
{
    const char *lists[] = {getenv("LD_LIBRARY_PATH"), getenv("CONVEXP_CUDA_PATH"), CUDA_PLACES,
                           getenv("CUDA_HOME"), "/usr/local/cuda"};
    struct names places = {0};

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        names_split(&places, lists[i] ? lists[i] : "", ':');
    return places;
}

static const char *find(const char *const *libraries)
{
    struct names places = list_places();
    const char *found = NULL;

    for (size_t i = 0; !found && i < places.count; i++)
        found = find_in(places.items[i], libraries);
    names_free(&places);
    return found;
}

static void add_folder_of(struct buffer *path, const char *library)
{
    if (!strstr(text_format(":%s:", path->data), text_format(":%s:", path_directory(library)))) {
        buffer_separate(path, ":");
        buffer_printf(path, "%s", path_directory(library));
    }
}

/* Folders are listed in the order of their places. Otherwise a toolkit that supplies one library
 * could hide an earlier place's copy of another. Within a place, cuDNN's own folder comes before
 * CUDA's, which may hold another copy of cuDNN. */
const char *locate_library_path(void)
{
    /* cuDNN loads the last four by their bare names, and silently does without the engines that
     * need them. */
    const char *const *missing[] = {WORDS(CUDNN_LIBRARY),       RUNTIMES,
                                    WORDS("libcublasLt.so.12"), WORDS("libcublasLt.so.13"),
                                    WORDS("libnvrtc.so.12"),    WORDS("libnvrtc.so.13")};
    struct names places = list_places();
    struct buffer path = {0};

    buffer_printf(&path, "%s", getenv("LD_LIBRARY_PATH") ? getenv("LD_LIBRARY_PATH") : "");
    for (size_t place = 0; place < places.count; place++) {
        for (size_t i = 0; i < COUNT_OF(missing); i++) {
            const char *library = missing[i] ? find_in(places.items[place], missing[i]) : NULL;

            if (library) {
                add_folder_of(&path, library);
                missing[i] = NULL;
            }
        }
    }
    names_free(&places);
    return buffer_finish(&path);
}

static int load_one(const char *const *libraries, const char *what, struct error *err)
{
    const char *path = find(libraries);

    if (path)
        return dlopen(path, RTLD_NOW | RTLD_GLOBAL) ? CX_OK
                                                    : error_set(err, CX_EFAIL, "%s", dlerror());
    for (; *libraries; libraries++)
        if (dlopen(*libraries, RTLD_NOW | RTLD_GLOBAL))
            return CX_OK;
    return error_set(
        err, CX_EFAIL,
        "%s is not installed; PyTorch's wheels for CUDA bring it, or CONVEXP_CUDA_PATH "
        "names its folder",
        what);
}

int locate_load(struct error *err)
{
    TRY(load_one(RUNTIMES, "CUDA 12 or 13", err));
    return load_one(WORDS(CUDNN_LIBRARY), "cuDNN 9", err);
}
