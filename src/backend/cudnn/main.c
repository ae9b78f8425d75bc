/* convexp-worker-cudnn */
#include <string.h>
#include <unistd.h>

#include "backend/cudnn/backend.h"
#include "util/mem.h"
#include "util/path.h"
#include "worker/libraries.h"

/* cuDNN loads nvrtc and cublasLt by their bare names, and silently does without the engines that
 * need them. The run path of this program does not reach that far, and the loader reads
 * LD_LIBRARY_PATH only at the start. So the worker starts again with CUDA's folders added to it.
 * The user's folders keep their lead, and cuDNN's own comes before CUDA's, which may hold another
 * copy. */
static void put_cuda_in_reach(char **argv)
{
    const char *cudnn = libraries_find_loaded("libcudnn.so"),
               *runtime = libraries_find_loaded("libcudart");
    const char *set = getenv("LD_LIBRARY_PATH") ? getenv("LD_LIBRARY_PATH") : "";

    if (!cudnn || !runtime)
        return;
    /* The last two are the wheels of CUDA 12, which has one for each library. */
    const char *wanted[] = {path_directory(cudnn), path_directory(runtime),
                            path_join(path_directory(runtime), "../../cuda_nvrtc/lib"),
                            path_join(path_directory(runtime), "../../cublas/lib")};
    struct buffer folders = {0};
    buffer_printf(&folders, "%s", set);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        if (path_is_directory(wanted[i]) &&
            !strstr(text_format(":%s:", folders.data), text_format(":%s:", wanted[i]))) {
            buffer_separate(&folders, ":");
            buffer_printf(&folders, "%s", wanted[i]);
        }
    }
    const char *all = buffer_finish(&folders);
    char *self = realpath("/proc/self/exe", NULL);
    if (self && !text_equal(all, set) && setenv("LD_LIBRARY_PATH", all, 1) == 0)
        execv(self, argv);
    free(self);
}

int main(int argc, char **argv)
{
    (void)argc;
    put_cuda_in_reach(argv);
    return worker_serve(&cudnn_ops);
}
