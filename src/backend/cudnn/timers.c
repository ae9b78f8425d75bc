/* Events, the gate and graph capture, all on the device's one stream. */
#include "backend/cudnn/backend.h"
#include "util/mem.h"

/* Each event holds memory in the driver until the worker ends. */
enum { MOST_EVENTS = 200000 };
/* Queueing a batch takes microseconds, so a host that needs this long is blocked for good. */
static const uint64_t GATE_PATIENCE_NS = 5000000000U;

static int reserve_marks(struct backend *backend, size_t count, struct error *err)
{
    if (count > MOST_EVENTS)
        return error_set(err, CX_EUNSUPPORTED,
                         "without sync = each, events can time at most %d iterations",
                         MOST_EVENTS / 2);
    while (backend->event_count < count) {
        cudaEvent_t event;

        TRY(CUDA(cudaEventCreateWithFlags, &event, cudaEventDefault));
        APPEND(backend->events, backend->event_count, event);
    }
    return CX_OK;
}

static int mark(struct backend *backend, size_t index, struct error *err)
{
    return CUDA(cudaEventRecord, backend->events[index], backend->device.stream);
}

static int elapsed(struct backend *backend, size_t from, size_t to, double *seconds,
                   struct error *err)
{
    float milliseconds;

    if (backend->device.signals->gate_gave_up) {
        backend->device.signals->gate_gave_up = 0;
        error_describe(err, (struct where){0},
                       "the gate gave up waiting: the launches did not fit the device's queue, "
                       "or they block (CUDA_LAUNCH_BLOCKING)");
        return error_hinted(err, CX_EFAIL, "try timer = graph");
    }
    TRY(CUDA(cudaEventElapsedTime, &milliseconds, backend->events[from], backend->events[to]));
    *seconds = milliseconds / 1e3;
    return CX_OK;
}

static void set_gate(struct backend *backend, bool open)
{
    __sync_synchronize();
    backend->device.signals->gate_open = open;
    __sync_synchronize();
}

static int close_gate(struct backend *backend, struct error *err)
{
    set_gate(backend, false);
    int rc = device_launch_wait(&backend->device, KERNEL_GATE, GATE_PATIENCE_NS, err);
    if (rc != CX_OK)
        set_gate(backend, true);
    return rc;
}

static void open_gate(struct backend *backend)
{
    set_gate(backend, true);
}

void timers_drop_graph(struct backend *backend)
{
    if (backend->graph)
        cudaGraphExecDestroy(backend->graph);
    backend->graph = NULL;
}

static int begin_capture(struct backend *backend, struct error *err)
{
    timers_drop_graph(backend);
    return CUDA(cudaStreamBeginCapture, backend->device.stream, cudaStreamCaptureModeThreadLocal);
}

static int end_capture(struct backend *backend, struct error *err)
{
    cudaGraph_t captured;

    TRY(CUDA(cudaStreamEndCapture, backend->device.stream, &captured));
    int rc = CUDA(cudaGraphInstantiate, &backend->graph, captured, 0);
    cudaGraphDestroy(captured);
    TRY(rc);
    /* Otherwise the first replay would pay for the upload. */
    return CUDA(cudaGraphUpload, backend->graph, backend->device.stream);
}

static int replay(struct backend *backend, struct error *err)
{
    return CUDA(cudaGraphLaunch, backend->graph, backend->device.stream);
}

void timers_close(struct backend *backend)
{
    for (size_t i = 0; i < backend->event_count; i++)
        cudaEventDestroy(backend->events[i]);
    free(backend->events);
}

const struct device_clock_ops device_clock = {
    .reserve_marks = reserve_marks,
    .mark = mark,
    .elapsed = elapsed,
    .close_gate = close_gate,
    .open_gate = open_gate,
    .begin_capture = begin_capture,
    .end_capture = end_capture,
    .replay = replay,
};
