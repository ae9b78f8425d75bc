/* The script, the rules' verdicts, injected failures, and the calls that only describe the device.
 */
#include <stdlib.h>
#include <unistd.h>

#include "standin/standin.h"
#include "util/mem.h"

struct script script = {.devices = 2, .driver = CUDART_VERSION, .launch = 5000, .processes = 1};

static const struct profile profiles[] = {
    {"NVIDIA H100 80GB HBM3", 900, 132, 32, 2048, 232448, 52428800, 85029158912},
    {"NVIDIA A100-SXM4-40GB", 800, 108, 32, 2048, 166912, 41943040, 42949672960},
    {"NVIDIA GeForce RTX 3060", 860, 28, 16, 1536, 101376, 2359296, 12884901888},
};

static long calls_until_failure, live_objects;
static const char *failed_call;

#define WORD(name)                                                                                 \
    {                                                                                              \
#name "=", &script.name                                                                    \
    }

__attribute__((constructor)) static void read_script(void)
{
    const struct {
        const char *prefix;
        double *value;
    } words[] = {WORD(profile),  WORD(devices),       WORD(driver),     WORD(op),
                 WORD(launch),   WORD(first),         WORD(after_fill), WORD(cold),
                 WORD(throttle), WORD(processes),     WORD(no_nvml),    WORD(wrong),
                 WORD(blocking), WORD(busy_intervals)};
    const char *text = getenv("STANDIN");

    for (size_t i = 0; text && i < COUNT_OF(words); i++)
        if (strstr(text, words[i].prefix))
            *words[i].value = strtod(strstr(text, words[i].prefix) + strlen(words[i].prefix), NULL);
}

__attribute__((destructor)) static void check_leaks(void)
{
    require(live_objects == 0, RULE_LIFETIMES, "something was never freed");
}

const struct profile *standin_profile(void)
{
    return &profiles[(size_t)script.profile % COUNT_OF(profiles)];
}

void violation(enum rule rule, const char *what)
{
    dprintf(STDERR_FILENO, "stand-in: rule %d is broken: %s\n", rule, what);
    _exit(RULE_STATUS_BASE + (int)rule);
}

void require(bool condition, enum rule rule, const char *what)
{
    if (!condition)
        violation(rule, what);
}

void standin_fail_call(long n)
{
    calls_until_failure = n;
    failed_call = NULL;
}

const char *standin_failed_call(void)
{
    return failed_call;
}

bool fails(const char *call)
{
    if (!calls_until_failure || --calls_until_failure)
        return false;
    failed_call = call;
    queue_note_failure();
    return true;
}

void count_objects(long change)
{
    live_objects += change;
}

long standin_live_objects(void)
{
    return live_objects;
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    *driverVersion = (int)script.driver;
    return fails(__func__) ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    if (script.driver < CUDART_VERSION || script.devices < 1)
        return script.devices < 1 ? cudaErrorNoDevice : cudaErrorInsufficientDriver;
    *count = (int)script.devices;
    return fails(__func__) ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    return fails(__func__) || device >= script.devices ? cudaErrorInvalidDevice : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    const struct profile *profile = standin_profile();

    *prop = (struct cudaDeviceProp){.major = profile->version / 100,
                                    .minor = profile->version / 10 % 10,
                                    .multiProcessorCount = profile->multiprocessors,
                                    .l2CacheSize = profile->l2_bytes};
    snprintf(prop->name, sizeof prop->name, "a stand-in (no measurement) for %s", profile->name);
    return fails(__func__) || device >= script.devices ? cudaErrorInvalidDevice : cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    snprintf(pciBusId, (size_t)len, "0000:%02x:00.0", device);
    return fails(__func__) ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    (void)devPtr, (void)size, (void)flags;
    violation(RULE_NO_SETTINGS, __func__);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    (void)limit, (void)value;
    violation(RULE_NO_SETTINGS, __func__);
}

cudaError_t cudaDeviceReset(void)
{
    violation(RULE_NO_SETTINGS, __func__);
}
