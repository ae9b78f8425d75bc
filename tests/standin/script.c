/* The script, the rules' verdicts, injected failures, and the calls that only describe the device.
 */
#include <stdlib.h>
#include <unistd.h>

#include "standin/standin.h"
#include "util/mem.h"

struct script script = {.devices = 2,
                        .driver = CUDART_VERSION,
                        .launch = 5000,
                        .graph_launch = 3000,
                        .wake = 2000,
                        .processes = 1};

/* With these, a kernel that spins for 10 us reads as it did on the H200: 22.6 us by the host's
 * clock, 18.2 by events, 14.1 in a graph, 13.2 gated and 10.6 by CUPTI. */
static const struct script h200 = {.profile = 3,
                                   .devices = 1,
                                   .driver = CUDART_VERSION,
                                   .launch = 5000,
                                   .graph_launch = 900,
                                   .wake = 6000,
                                   .gap = 1000,
                                   .spin_floor = 600,
                                   .event = 1600,
                                   .noise = 1,
                                   .after_pause = 148000,
                                   .first_replay = 8500,
                                   .processes = 1};

static const struct profile profiles[] = {
    {"NVIDIA H100 80GB HBM3", 900, 132, 32, 2048, 232448, 52428800, 85029158912},
    {"NVIDIA A100-SXM4-40GB", 800, 108, 32, 2048, 166912, 41943040, 42949672960},
    {"NVIDIA GeForce RTX 3060", 860, 28, 16, 1536, 101376, 2359296, 12884901888},
    {"NVIDIA H200", 900, 132, 32, 2048, 232448, 62914560, 150109880320},
};

static long calls_until_failure, live_objects;
static const char *failed_call;

#define READ_WORD(name) script.name = standin_word(#name, script.name);

__attribute__((constructor)) void standin_read_script(void)
{
    if (standin_word("h200", 0) > 0)
        script = h200;
    SCRIPT_WORDS(READ_WORD)
}

__attribute__((destructor)) void standin_check_leaks(void)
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
    int runtime = 0;

    /* This is the real library's answer, so it tells which one the worker has loaded. */
    cudaRuntimeGetVersion(&runtime);
    if ((int)script.driver / 1000 < runtime / 1000 || script.devices < 1)
        return script.devices < 1 ? cudaErrorNoDevice : cudaErrorInsufficientDriver;
    *count = (int)script.devices;
    return fails(__func__) ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    if (script.taken > 0)
        return cudaErrorDevicesUnavailable;
    if (script.h200 > 0)
        h200_begin_process("cudnn");
    queue_charge_h200(H200_START_NS);
    return fails(__func__) || device >= script.devices ? cudaErrorInvalidDevice : cudaSuccess;
}

cudaError_t cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return fails(__func__) || ordinal >= script.devices ? cudaErrorInvalidDevice : cudaSuccess;
}

cudaError_t cuDeviceGetName(char *name, int length, int device)
{
    snprintf(name, (size_t)length, "a stand-in (no measurement) for %s", standin_profile()->name);
    return fails(__func__) || device >= script.devices ? cudaErrorInvalidDevice : cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    const struct profile *profile = standin_profile();

    *value = attr == cudaDevAttrComputeCapabilityMajor   ? profile->version / 100
             : attr == cudaDevAttrComputeCapabilityMinor ? profile->version / 10 % 10
             : attr == cudaDevAttrMultiProcessorCount    ? profile->multiprocessors
             : attr == cudaDevAttrL2CacheSize            ? profile->l2_bytes
                                                         : -1;
    return fails(__func__) || device >= script.devices || *value < 0 ? cudaErrorInvalidValue
                                                                     : cudaSuccess;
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
