/* A stand-in for a GPU, loaded in front of the real CUDA runtime and the real cuDNN.
 *
 * It keeps a virtual clock, one queue and a table of allocations. cuDNN still builds real plans,
 * from a device profile; only their execution is imitated. A caller that breaks one of the rules in
 * docs/gpu.md ends with status 100 + the rule's number. Its times are scripted, never measurements.
 *
 * $STANDIN holds the script, as NAME=NUMBER words: see `script` in script.c. */
#ifndef CX_TESTS_STANDIN_H
#define CX_TESTS_STANDIN_H

#include <stdbool.h>

#include "backend/cudnn/elements.h"
#include "backend/cudnn/status.h"
#include "model/settings.h"
#include "standin/shared.h"

enum rule {
    RULE_ONE_STREAM = 1,
    RULE_COMPLETED_EVENTS,
    RULE_QUIET_INTERVAL,
    RULE_WORKSPACE,
    RULE_BINDINGS,
    RULE_ALIGNED_AND_APART,
    RULE_FILLED,
    RULE_LIVE_HANDLE,
    RULE_LOADED_BEFORE_GATE,
    RULE_GATE,
    RULE_CAPTURE,
    RULE_ERRORS_REPORTED,
    RULE_LIFETIMES,
    RULE_NO_SETTINGS,
    RULE_UNTRACED_EVENTS,
    RULE_STATUS_BASE = 100,
};

/* For tests that link the stand-in: makes the nth call from now fail (0: none). */
void standin_fail_call(long n);
/* The name of the call that was made to fail, or NULL if it was never reached. */
const char *standin_failed_call(void);
long standin_live_objects(void);

/* For fork_server.c: the first is called before it forks, and the others as a fork starts and ends.
 */
void standin_warm_up(void);
void standin_read_script(void);
void standin_check_leaks(void);

/* The rest is shared between the stand-in's own files. */

/* What a cuDNN worker paid on the H200. The later ones of a kind cost less than a process's first.
 */
enum {
    H200_START_NS = 500000000,
    H200_FIRST_HEURISTIC_NS = 200000000,
    H200_HEURISTIC_NS = 3750000,
    H200_FIRST_PLAN_NS = 30000000,
    H200_PLAN_NS = 250000,
    H200_FIRST_EXECUTION_NS = 11000000,
    H200_FREE_NS = 500000, /* four of these make up the 2 ms between visits of the stored runs */
    H200_CHECK_NS_FOR_A_KILOBYTE = 1450,
};

struct profile {
    const char *name;
    int version, multiprocessors, blocks_per_sm, threads_per_sm, shared_bytes, l2_bytes;
    size_t memory_bytes;
};

/* clang-format off */
#define SCRIPT_WORDS(X) \
    X(profile) X(devices) X(driver) \
    X(h200) /* the H200's profile, floors, start-up costs, kernels and noise; other words overrule it */ \
    X(network) /* with h200: a layer takes as long as in its stored run of ResNet-50 */ \
    X(op) /* in ns, as all times are; 0 follows the work and the engine */ \
    /* What the host pays for a launch, for a graph's, and for waking from a wait. */ \
    X(launch) X(graph_launch) X(wake) \
    /* What the device adds: before each kernel, to a kernel that spins, and for a closing event. */ \
    X(gap) X(spin_floor) X(event) \
    X(noise) /* scales the H200's, which befalls a convolution's launch */ \
    X(first) X(after_fill) X(cold) /* added to such an execution */ \
    X(evicts) /* added once to an execution that follows a fill, a flush or both */ \
    X(after_pause) /* added to the launch that follows a sleep of 10 ms or more */ \
    X(first_replay) /* added to the launch of a new graph */ \
    X(throttle) X(processes) X(no_nvml) /* what NVML reports */ \
    X(wrong) X(blocking) X(taken) /* faults: a wrong output, launches that wait, exclusive mode */ \
    X(longest_copy) /* a copy of more bytes to the host fails */ \
    X(failing_plans) /* this many plans fail when they are first run */ \
    X(newer_knobs) /* added to the number of each kind of knob */ \
    X(busy_intervals) /* waives the rule of the quiet interval */
/* clang-format on */

#define SCRIPT_MEMBER(name) double name;

struct script {
    SCRIPT_WORDS(SCRIPT_MEMBER)
};

extern struct script script;
const struct profile *standin_profile(void);
_Noreturn void violation(enum rule rule, const char *what);
void require(bool condition, enum rule rule, const char *what);
/* Counts a call that can fail, and says whether this one is to. */
bool fails(const char *call);
void count_objects(long change);

/* What a piece of device memory holds, as the recipe for it. The bytes are worked out only when
 * the host asks for them, so that a full-size experiment need not compute each convolution. */
enum content_kind {
    CONTENT_BYTES,
    CONTENT_FILL,
    CONTENT_CONVERT,
    CONTENT_GATHER,
    CONTENT_ADD_BIAS,
    CONTENT_SUM_BIAS,
    CONTENT_CONVOLUTION
};

struct window {
    struct dims stride, dilation, padding, padding_end;
};

struct computation {
    enum content_kind kind;
    struct array to,
        from[3]; /* a convolution reads its two operands in role order, then any bias */
    struct recipe recipe;
    struct window window;
    struct dims input, weights, output;
    enum direction direction;
};

size_t array_bytes(const struct array *array);
/* `computation` holds host pointers. */
void compute(const struct computation *computation);

void memory_require_live(const void *pointer, size_t bytes, enum rule rule, const char *what);
/* Records the result of an operation on device pointers; `bytes` are those of CONTENT_BYTES. */
void memory_apply(const struct computation *computation, const void *bytes);
void memory_read(void *to, const void *from, size_t bytes);

struct work {
    const void *code; /* what must be loaded before it can run; NULL for nothing */
    int64_t duration_ns;
    bool convolution, has_operation;
    struct computation computation;
    int kind;         /* of CUPTI's record; 0 for work that leaves none */
    const char *name; /* a kernel's */
};

/* Under `h200`, makes the host take that long. */
void queue_charge_h200(double duration_ns);
void queue_submit(cudaStream_t stream, const struct work *work);
/* A call that would disturb an interval or a capture. */
void queue_disturb(const char *what);
void queue_require_stream(cudaStream_t stream);
void queue_close_gate(cudaStream_t stream, const void *code, struct signals *signals);
void queue_note_failure(void);
/* The caller will never close the interval that it has opened. */
void queue_abandon_interval(void);
void queue_note_cold(void);
void queue_forget_code(const void *code);
bool queue_is_idle(void);

/* What it has of the driver, as src/backend/cudnn/device.h describes it. */
cudaError_t cuDeviceGet(int *device, int ordinal);
cudaError_t cuDeviceGetName(char *name, int length, int device);
cudaError_t cuModuleLoadData(void **module, const void *image);
cudaError_t cuModuleUnload(void *module);
cudaError_t cuModuleGetFunction(void **function, void *module, const char *name);
cudaError_t cuLaunchKernel(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                           unsigned threads_x, unsigned threads_y, unsigned threads_z,
                           unsigned shared_bytes, cudaStream_t stream, void **args, void **extra);

#endif
