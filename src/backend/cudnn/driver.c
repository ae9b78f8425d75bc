#include "backend/cudnn/driver.h"

#include <dlfcn.h>
#include <string.h>

#include "util/mem.h"

int driver_load(struct driver *driver, struct error *err)
{
    const struct {
        void *function;
        const char *name;
    } wanted[] = {{&driver->cuDeviceGet, "cuDeviceGet"},
                  {&driver->cuDeviceGetName, "cuDeviceGetName"},
                  {&driver->cuModuleLoadData, "cuModuleLoadData"},
                  {&driver->cuModuleUnload, "cuModuleUnload"},
                  {&driver->cuModuleGetFunction, "cuModuleGetFunction"},
                  {&driver->cuLaunchKernel, "cuLaunchKernel"}};

    /* The runtime has loaded the driver privately, so make its symbols global. Searching globally,
     * not by handle, lets a preloaded library override them, as it would with normal linking. */
    dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        void *address = dlsym(RTLD_DEFAULT, wanted[i].name);

        if (!address)
            return error_set(err, CX_EFAIL, "the NVIDIA driver has no %s", wanted[i].name);
        memcpy(wanted[i].function, &address, sizeof address);
    }
    return CX_OK;
}
