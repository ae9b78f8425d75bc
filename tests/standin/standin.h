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
    RULE_STATUS_BASE = 100,
};

/* For tests that link the stand-in: makes the nth call from now fail (0: none). */
void standin_fail_call(long n);
/* The name of the call that was made to fail, or NULL if it was never reached. */
const char *standin_failed_call(void);
long standin_live_objects(void);

/* The rest is shared between the stand-in's own files. */

struct profile {
    const char *name;
    int version, multiprocessors, blocks_per_sm, threads_per_sm, shared_bytes, l2_bytes;
    size_t memory_bytes;
};

struct script {
    double profile, devices, driver;
    double op, launch;                      /* in ns; op = 0 follows the work and the engine */
    double first, after_fill, cold;         /* ns added to such an execution */
    double throttle, processes, no_nvml;    /* what NVML reports */
    double wrong, blocking, busy_intervals; /* the last waives the rule of the quiet interval */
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
};

void queue_submit(cudaStream_t stream, const struct work *work);
/* A call that would disturb an interval or a capture. */
void queue_disturb(const char *what);
void queue_require_stream(cudaStream_t stream);
void queue_close_gate(cudaStream_t stream, const void *code, struct signals *signals);
void queue_note_failure(void);
void queue_note_cold(void);
void queue_forget_code(const void *code);
bool queue_is_idle(void);

#endif
