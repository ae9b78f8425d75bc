/* NVML's readings. The stand-in carries NVML's library name, so the worker's dlopen finds it. */
#include <stdlib.h>

#include "standin/standin.h"

enum { SUCCESS = 0, INSUFFICIENT_SIZE = 7, DRIVER_NOT_LOADED = 9 };

int nvmlInit_v2(void);
int nvmlShutdown(void);
int nvmlDeviceGetHandleByPciBusId_v2(const char *id, void **device);
int nvmlDeviceGetClockInfo(void *device, int type, unsigned *mhz);
int nvmlDeviceGetTemperature(void *device, int sensor, unsigned *celsius);
int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts);
/* Only the older name, so that the worker's second choice is exercised. */
int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *bits);
int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, void *processes);

static unsigned temperatures[] = {50, 60};

int nvmlInit_v2(void)
{
    count_objects(script.no_nvml == 0);
    return script.no_nvml == 0 ? SUCCESS : DRIVER_NOT_LOADED;
}

int nvmlShutdown(void)
{
    count_objects(-1);
    return SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *id, void **device)
{
    *device = &temperatures[strtoul(id + strlen("0000:"), NULL, 16) % 2];
    return SUCCESS;
}

int nvmlDeviceGetClockInfo(void *device, int type, unsigned *mhz)
{
    (void)device;
    queue_disturb(__func__);
    *mhz = type == 1 ? 1500 : 2500;
    return SUCCESS;
}

int nvmlDeviceGetTemperature(void *device, int sensor, unsigned *celsius)
{
    *celsius = *(unsigned *)device;
    return sensor;
}

int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts)
{
    (void)device;
    *milliwatts = 123000;
    return SUCCESS;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *bits)
{
    (void)device;
    *bits = (unsigned long long)script.throttle;
    return SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, void *processes)
{
    (void)device, (void)processes;
    *count = (unsigned)script.processes;
    return INSUFFICIENT_SIZE;
}
