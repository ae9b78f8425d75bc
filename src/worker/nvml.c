/* Drivers may lack the library or some of its functions, so each is looked up at run time. */
#include "worker/nvml.h"

#include <dlfcn.h>
#include <math.h>

#include "util/mem.h"
#include "util/text.h"

enum {
    NVML_SUCCESS = 0,
    NVML_INSUFFICIENT_SIZE = 7,
    CLOCK_SM = 1,
    CLOCK_MEMORY = 2,
    SENSOR_GPU = 0
};

/* Idling and clocks that an administrator has set are not throttling. */
static const struct {
    unsigned long long bit;
    const char *name;
} throttles[] = {
    {0x4, "power cap"},         {0x8, "hardware slowdown"}, {0x10, "sync boost"},
    {0x20, "software thermal"}, {0x40, "hardware thermal"}, {0x80, "power brake"},
};

static void *find(const struct nvml *nvml, const char *name, const char *older_name)
{
    void *function = dlsym(nvml->library, name);

    return function || !older_name ? function : dlsym(nvml->library, older_name);
}

static void connect_to(struct nvml *nvml, const char *pci_bus_id)
{
    nvml->library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!nvml->library)
        return;
    int (*start)(void) = find(nvml, "nvmlInit_v2", NULL);
    int (*locate)(const char *, void **) = find(nvml, "nvmlDeviceGetHandleByPciBusId_v2", NULL);
    if (!start || start() != NVML_SUCCESS) {
        dlclose(nvml->library);
        nvml->library = NULL;
    } else if (!locate || locate(pci_bus_id, &nvml->device) != NVML_SUCCESS) {
        nvml_close(nvml);
    }
}

const char *nvml_open(struct nvml *nvml, const char *pci_bus_id)
{
    connect_to(nvml, pci_bus_id);
    return nvml->library ? NULL
                         : "NVML does not answer for this GPU, so throttling and other processes "
                           "on it would go unnoticed";
}

static double read_selected(const struct nvml *nvml, const char *name, int selector)
{
    int (*read)(void *, int, unsigned *) = find(nvml, name, NULL);
    unsigned value;

    return read && read(nvml->device, selector, &value) == NVML_SUCCESS ? (double)value : NAN;
}

static const char *read_throttle(const struct nvml *nvml)
{
    int (*read)(void *, unsigned long long *) = find(nvml, "nvmlDeviceGetCurrentClocksEventReasons",
                                                     "nvmlDeviceGetCurrentClocksThrottleReasons");
    struct buffer reasons = {0};
    unsigned long long bits;

    if (!read || read(nvml->device, &bits) != NVML_SUCCESS)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(throttles); i++) {
        if (bits & throttles[i].bit) {
            buffer_separate(&reasons, ", ");
            buffer_printf(&reasons, "%s", throttles[i].name);
        }
    }
    return buffer_finish(&reasons);
}

/* Processes are only counted, since in a container NVML's process ids do not match ours. */
static double read_other_processes(const struct nvml *nvml)
{
    int (*read)(void *, unsigned *, void *) = find(nvml, "nvmlDeviceGetComputeRunningProcesses_v3",
                                                   "nvmlDeviceGetComputeRunningProcesses_v2");
    unsigned count = 0;
    int status = read ? read(nvml->device, &count, NULL) : -1;

    return status == NVML_SUCCESS || status == NVML_INSUFFICIENT_SIZE ? fmax((double)count - 1, 0)
                                                                      : NAN;
}

void nvml_read(const struct nvml *nvml, struct visit *visit)
{
    unsigned milliwatts;

    if (!nvml->library)
        return;
    int (*read_power)(void *, unsigned *) = find(nvml, "nvmlDeviceGetPowerUsage", NULL);
    visit->clock_mhz = read_selected(nvml, "nvmlDeviceGetClockInfo", CLOCK_SM);
    visit->memory_clock_mhz = read_selected(nvml, "nvmlDeviceGetClockInfo", CLOCK_MEMORY);
    visit->throttle = read_throttle(nvml);
    visit->temperature_c = read_selected(nvml, "nvmlDeviceGetTemperature", SENSOR_GPU);
    if (read_power && read_power(nvml->device, &milliwatts) == NVML_SUCCESS)
        visit->power_w = milliwatts / 1e3;
    visit->other_processes = read_other_processes(nvml);
}

void nvml_close(struct nvml *nvml)
{
    if (!nvml->library)
        return;
    int (*stop)(void) = find(nvml, "nvmlShutdown", NULL);
    if (stop)
        stop();
    dlclose(nvml->library);
    nvml->library = NULL;
}
