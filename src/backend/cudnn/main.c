/* convexp-worker-cudnn. It links none of NVIDIA's libraries, so it starts anywhere. It finds and
 * loads them, and then loads convexp-cudnn.so, the back end, whose symbols resolve against them. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/cudnn/locate.h"
#include "util/path.h"
#include "util/text.h"
#include "worker/backend.h"

#ifndef BACKEND_LIBRARY
#define BACKEND_LIBRARY "convexp-cudnn.so"
#endif

static struct error why_absent;

/* The loader reads LD_LIBRARY_PATH only at the start, so the worker starts again to change it. */
static void put_cuda_in_reach(char **argv)
{
    const char *set = getenv("LD_LIBRARY_PATH"), *wanted = locate_library_path();
    char *self = realpath("/proc/self/exe", NULL);

    if (self && !text_equal(wanted, set ? set : "") && setenv("LD_LIBRARY_PATH", wanted, 1) == 0)
        execv(self, argv);
    free(self);
}

static int load_backend(const struct backend_ops **ops, struct error *err)
{
    TRY(locate_load(err));
    void *library = dlopen(path_join(path_program_directory(), BACKEND_LIBRARY), RTLD_NOW);
    *ops = library ? dlsym(library, "cudnn_ops") : NULL;
    return *ops ? CX_OK : error_set(err, CX_EFAIL, "%s", dlerror());
}

static int refuse_to_open(struct backend **backend, const struct process *process,
                          int64_t first_cpu, struct worker_info *info, struct error *err)
{
    (void)process, (void)first_cpu, (void)info;
    *backend = NULL;
    *err = why_absent;
    return CX_EFAIL;
}

int main(int argc, char **argv)
{
    static const struct backend_ops absent = {.open = refuse_to_open};
    const struct backend_ops *ops;

    (void)argc;
    put_cuda_in_reach(argv);
    return worker_serve(load_backend(&ops, &why_absent) == CX_OK ? ops : &absent);
}
