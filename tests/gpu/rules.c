/* Each rule of the stand-in, broken on purpose: a check that cannot fail proves nothing. */
#include "support/unit.h"

#include <sys/wait.h>
#include <unistd.h>

#include "gpu/fixture.h"
#include "standin/standin.h"
#include "worker/buffers.h"
#include "worker/cupti.h"

/* A planned, filled and bound layer that has not run yet. Each test gets its own copy by forking.
 */
static struct backend *backend;
static struct layer layer;
static struct settings settings;
static struct problem problem;
static struct buffers buffers;
static struct error failure, *err = &failure;

static int prepare(void **state)
{
    (void)state;
    layer = fixture_layer();
    layer.algorithm = "eng2"; /* it needs a workspace */
    settings = fixture_settings(&layer);
    problem_free(&problem);
    problem_init(&problem, &settings);
    TRY(fixture_open(&backend, &settings, err));
    TRY(cudnn_ops.plan(backend, &problem, err));
    TRY(cudnn_ops.clock->reserve_marks(backend, 2, err));
    buffers = (struct buffers){.ops = &cudnn_ops, .backend = backend, .problem = &problem};
    TRY(buffers_open(&buffers, 1, err));
    return cudnn_ops.drain(backend, err);
}

static int finish(void **state)
{
    (void)state;
    buffers_close(&buffers);
    cudnn_ops.unplan(backend);
    cudnn_ops.close(backend);
    return (int)standin_live_objects();
}

static void enqueue(void)
{
    cudnn_ops.enqueue(backend, err);
}

static void drain(void)
{
    cudnn_ops.drain(backend, err);
}

static void mark(size_t index)
{
    cudnn_ops.clock->mark(backend, index, err);
}

static void read_elapsed(void)
{
    cudnn_ops.clock->elapsed(backend, 0, 1, &(double){0}, err);
}

static void *allocate(size_t bytes)
{
    void *buffer = NULL;

    cudaMalloc(&buffer, bytes);
    return buffer;
}

static void run_with(size_t tensor, void *buffer)
{
    buffers.live[tensor] = buffer;
    cudnn_ops.bind(backend, buffers.live, err);
    enqueue();
}

static void warm_and_close_gate(void)
{
    enqueue();
    drain();
    cudnn_ops.clock->close_gate(backend, err);
}

#define CALLER(name, ...)                                                                          \
    static void name(void)                                                                         \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }

/* clang-format off */
CALLER(a_correct_caller, warm_and_close_gate(); mark(0); enqueue(); mark(1);
       cudnn_ops.clock->open_gate(backend); drain(); read_elapsed(); exit(finish(NULL)))
CALLER(an_event_on_the_default_stream, cudaEventRecord(backend->events[0], NULL))
CALLER(a_handle_on_the_default_stream, cudnnSetStream(backend->device.handle, NULL); enqueue())
CALLER(a_time_from_unrecorded_events, read_elapsed())
CALLER(a_time_from_unfinished_events, mark(0); enqueue(); mark(1); read_elapsed())
CALLER(a_time_from_untimed_events, cudaEventCreateWithFlags(&backend->events[0], cudaEventDisableTiming);
       mark(0); mark(1); drain(); read_elapsed())
CALLER(an_allocation_between_events, mark(0); allocate(8); mark(1))
CALLER(a_wait_between_events, mark(0); drain(); mark(1))
CALLER(a_small_workspace, run_with(problem_workspace(&problem), allocate(8)))
CALLER(a_small_output, run_with(problem.passes->tensors[ROLE_OUTPUT], allocate(8)))
CALLER(a_freed_input, cudaFree(buffers.live[ROLE_INPUT]); enqueue())
CALLER(a_misaligned_output, run_with(problem.passes->tensors[ROLE_OUTPUT], (char *)allocate(1 << 20) + 4))
CALLER(an_output_over_the_input, run_with(problem.passes->tensors[ROLE_OUTPUT], buffers.live[ROLE_INPUT]))
CALLER(an_unfilled_input, run_with(ROLE_INPUT, allocate(1 << 20)))
CALLER(the_host_writing_to_the_device, *(volatile char *)allocate(8) = 1)
CALLER(a_plan_on_a_dead_handle, cudnnDestroy(backend->device.handle); cudnn_ops.replan(backend, err))
CALLER(a_graph_without_a_handle, descriptors_add(&backend->program.plans, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
       &(struct attribute){0}, &(descriptor){0}, err))
CALLER(a_first_run_behind_the_gate, cudnn_ops.clock->close_gate(backend, err); enqueue())
CALLER(a_wait_behind_the_gate, warm_and_close_gate(); drain())
CALLER(a_long_queue_behind_the_gate, warm_and_close_gate(); for (int i = 0; i < 33; i++) enqueue())
CALLER(a_gate_left_closed, warm_and_close_gate(); cudaStreamDestroy(backend->device.stream))
CALLER(an_allocation_in_a_capture, cudnn_ops.clock->begin_capture(backend, err); allocate(8))
CALLER(a_capture_left_open, cudnn_ops.clock->begin_capture(backend, err); cudaStreamDestroy(backend->device.stream))
CALLER(an_ignored_error, mark(0); standin_fail_call(1); enqueue(); mark(1); drain(); read_elapsed())
CALLER(a_leak, allocate(8); finish(NULL); exit(0))
CALLER(a_double_free, void *buffer = allocate(8); cudaFree(buffer); cudaFree(buffer))
CALLER(a_free_under_queued_work, enqueue(); cudaFree(buffers.live[problem.passes->tensors[ROLE_OUTPUT]]))
CALLER(managed_memory, cudaMallocManaged(&(void *){0}, 8, cudaMemAttachGlobal))
CALLER(a_device_setting, cudaDeviceSetLimit(cudaLimitStackSize, 8))
CALLER(events_after_tracing, cupti_tracer.start(err); mark(0); enqueue(); mark(1); drain(); read_elapsed())
/* clang-format on */

struct offence {
    void (*commit)(void);
    int rule; /* 0: none */
};

static void is_caught(void **state)
{
    const struct offence *offence = *state;
    int status;

    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        offence->commit();
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), offence->rule ? RULE_STATUS_BASE + offence->rule : 0);
}

#define BREAKS(rule, caller)                                                                       \
    {                                                                                              \
#caller, is_caught, NULL, NULL, &(struct offence)                                          \
        {                                                                                          \
            caller, rule                                                                           \
        }                                                                                          \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        BREAKS(0, a_correct_caller),
        BREAKS(RULE_ONE_STREAM, an_event_on_the_default_stream),
        BREAKS(RULE_ONE_STREAM, a_handle_on_the_default_stream),
        BREAKS(RULE_COMPLETED_EVENTS, a_time_from_unrecorded_events),
        BREAKS(RULE_COMPLETED_EVENTS, a_time_from_unfinished_events),
        BREAKS(RULE_COMPLETED_EVENTS, a_time_from_untimed_events),
        BREAKS(RULE_QUIET_INTERVAL, an_allocation_between_events),
        BREAKS(RULE_QUIET_INTERVAL, a_wait_between_events),
        BREAKS(RULE_WORKSPACE, a_small_workspace),
        BREAKS(RULE_BINDINGS, a_small_output),
        BREAKS(RULE_BINDINGS, a_freed_input),
        BREAKS(RULE_ALIGNED_AND_APART, a_misaligned_output),
        BREAKS(RULE_ALIGNED_AND_APART, an_output_over_the_input),
        BREAKS(RULE_FILLED, an_unfilled_input),
        BREAKS(RULE_FILLED, the_host_writing_to_the_device),
        BREAKS(RULE_LIVE_HANDLE, a_plan_on_a_dead_handle),
        BREAKS(RULE_LIVE_HANDLE, a_graph_without_a_handle),
        BREAKS(RULE_LOADED_BEFORE_GATE, a_first_run_behind_the_gate),
        BREAKS(RULE_GATE, a_wait_behind_the_gate),
        BREAKS(RULE_GATE, a_long_queue_behind_the_gate),
        BREAKS(RULE_GATE, a_gate_left_closed),
        BREAKS(RULE_CAPTURE, an_allocation_in_a_capture),
        BREAKS(RULE_CAPTURE, a_capture_left_open),
        BREAKS(RULE_ERRORS_REPORTED, an_ignored_error),
        BREAKS(RULE_LIFETIMES, a_leak),
        BREAKS(RULE_LIFETIMES, a_double_free),
        BREAKS(RULE_LIFETIMES, a_free_under_queued_work),
        BREAKS(RULE_NO_SETTINGS, managed_memory),
        BREAKS(RULE_NO_SETTINGS, a_device_setting),
        BREAKS(RULE_UNTRACED_EVENTS, events_after_tracing),
    };

    return cmocka_run_group_tests(tests, prepare, finish);
}
