/* The virtual clock, the stream, events, the gate and graphs.
 *
 * A launch costs the host `script.launch`, and its work starts when that is paid or when the device
 * is free, whichever is later. Behind a closed gate the device's time stands still. */
#include <time.h>

#include "standin/standin.h"
#include "util/mem.h"

enum { CLOCK_READ_NS = 20, LONG_SLEEP_NS = 10000000, MOST_BEHIND_GATE = 32, MOST_CODES = 4096 };
enum { BIRTH_NS = 1000000000 };

struct CUevent_st {
    bool timing, recorded, behind_gate, spoilt;
    int64_t at_ns;
};

struct CUgraph_st {
    struct work *works;
    size_t count;
    bool replayed;
};

static int64_t host_ns = BIRTH_NS, device_ns;
static cudaStream_t the_stream;
static bool interval_open, interval_disturbed, interval_failed;
static double penalty_ns;
static bool evicted, paused;
static cudaGraph_t capture;
static const void *loaded[MOST_CODES];
static size_t loaded_count;

static struct {
    struct signals *signals; /* NULL while no gate is closed */
    cudaEvent_t events[2 * MOST_BEHIND_GATE];
    size_t event_count, launches;
    int64_t closed_at_ns;
} gate;

/* The host opens the gate with a plain store, which is noticed at its next call. */
static void notice_gate(void)
{
    if (!gate.signals || !gate.signals->gate_open)
        return;
    int64_t held_ns = MAX(host_ns - gate.closed_at_ns, 0);
    for (size_t i = 0; i < gate.event_count; i++) {
        gate.events[i]->at_ns += held_ns;
        gate.events[i]->behind_gate = false;
    }
    device_ns += held_ns;
    memset(&gate, 0, sizeof gate);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    (void)clock_id;
    host_ns += CLOCK_READ_NS;
    *tp = (struct timespec){host_ns / 1000000000, host_ns % 1000000000};
    return 0;
}

static int64_t read_host_clock(void)
{
    return host_ns;
}

__attribute__((constructor)) static void lend_clock(void)
{
    tracing_use_clock(read_host_clock);
}

void queue_charge_h200(double duration_ns)
{
    host_ns += script.h200 > 0 ? (int64_t)duration_ns : 0;
    h200_note_age(host_ns - BIRTH_NS);
}

int nanosleep(const struct timespec *requested_time, struct timespec *remaining)
{
    (void)remaining;
    host_ns += requested_time->tv_sec * 1000000000 + requested_time->tv_nsec;
    paused |= requested_time->tv_sec > 0 || requested_time->tv_nsec >= LONG_SLEEP_NS;
    return 0;
}

void queue_require_stream(cudaStream_t stream)
{
    require(stream && stream == the_stream, RULE_ONE_STREAM,
            "work on another stream than the first one created");
    notice_gate();
}

void queue_disturb(const char *what)
{
    require(!capture, RULE_CAPTURE, what);
    interval_disturbed = true;
}

void queue_note_failure(void)
{
    interval_failed = true;
}

void queue_abandon_interval(void)
{
    interval_open = false;
}

void queue_note_cold(void)
{
    penalty_ns += script.cold;
    evicted = true;
}

bool queue_is_idle(void)
{
    notice_gate();
    return !gate.signals && device_ns <= host_ns;
}

void queue_forget_code(const void *code)
{
    for (size_t i = loaded_count; i-- > 0;)
        if (loaded[i] == code)
            loaded[i] = loaded[--loaded_count];
}

static bool load(const void *code)
{
    for (size_t i = 0; i < loaded_count; i++)
        if (loaded[i] == code)
            return false;
    loaded[loaded_count++ % MOST_CODES] = code;
    return true;
}

static void run(const struct work *work)
{
    if (work->code && load(work->code))
        require(!gate.signals, RULE_LOADED_BEFORE_GATE, "a first launch behind the gate");
    if (!gate.signals)
        device_ns = MAX(device_ns, host_ns);
    int64_t start_ns = device_ns + (int64_t)script.gap;
    device_ns = start_ns + work->duration_ns;
    if (work->convolution) {
        device_ns += (int64_t)(penalty_ns + script.first + evicted * script.evicts);
        penalty_ns = script.first = 0;
        evicted = false;
    }
    tracing_note(work->kind, work->name, host_ns, start_ns, device_ns);
    if (work->has_operation && work->computation.kind == CONTENT_FILL) {
        penalty_ns = script.after_fill;
        evicted = true;
    }
    if (work->has_operation)
        memory_apply(&work->computation, NULL);
}

void queue_submit(cudaStream_t stream, const struct work *work)
{
    queue_require_stream(stream);
    host_ns += (int64_t)(script.launch + paused * script.after_pause);
    paused = false;
    if (capture) {
        APPEND(capture->works, capture->count, *work);
        return;
    }
    require(!gate.signals || ++gate.launches <= MOST_BEHIND_GATE, RULE_GATE,
            "too many launches behind the gate");
    run(work);
}

void queue_close_gate(cudaStream_t stream, const void *code, struct signals *signals)
{
    bool first = load(code);

    queue_submit(stream, &(struct work){0});
    if (signals->gate_open)
        return;
    require(!first, RULE_LOADED_BEFORE_GATE, "the gate's own first launch is closed");
    /* Where launches block, the host cannot reach the store that would open it. */
    if (script.blocking > 0) {
        signals->gate_gave_up = 1;
        return;
    }
    gate.signals = signals;
    gate.closed_at_ns = device_ns;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    if (fails(__func__) || flags != cudaStreamNonBlocking)
        return cudaErrorInvalidValue;
    *pStream = (cudaStream_t)NEW(char, 1);
    the_stream = the_stream ? the_stream : *pStream;
    count_objects(1);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    queue_require_stream(stream);
    require(!gate.signals, RULE_GATE, "the gate was left closed");
    require(!capture, RULE_CAPTURE, "a capture never ended");
    free(stream);
    the_stream = NULL;
    interval_open = false;
    loaded_count = 0;
    count_objects(-1);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    queue_require_stream(stream);
    queue_disturb(__func__);
    require(!gate.signals, RULE_GATE, "a wait behind a closed gate");
    host_ns = device_ns > host_ns ? device_ns + (int64_t)script.wake : host_ns;
    queue_charge_h200(0);
    return fails(__func__) ? cudaErrorLaunchFailure : cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    queue_disturb(__func__);
    if (fails(__func__))
        return cudaErrorMemoryAllocation;
    *event = NEW(struct CUevent_st, 1);
    (*event)->timing = !(flags & cudaEventDisableTiming);
    count_objects(1);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    notice_gate();
    require(!event->behind_gate, RULE_GATE, "the gate was left closed");
    free(event);
    count_objects(-1);
    return cudaSuccess;
}

/* Events alternate: one opens an interval, the next closes it. */
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    queue_require_stream(stream);
    if (fails(__func__))
        return cudaErrorUnknown;
    require(!interval_open || !interval_disturbed || script.busy_intervals > 0, RULE_QUIET_INTERVAL,
            "an allocation, copy, flush, finalisation or wait between two events");
    if (interval_open && script.event > 0)
        device_ns = (gate.signals ? device_ns : MAX(device_ns, host_ns)) + (int64_t)script.event;
    *event = (struct CUevent_st){event->timing, true, gate.signals != NULL,
                                 interval_open && interval_failed,
                                 gate.signals ? device_ns : MAX(device_ns, host_ns)};
    if (gate.signals)
        gate.events[gate.event_count++ % COUNT_OF(gate.events)] = event;
    interval_open = !interval_open;
    interval_disturbed = interval_failed = false;
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    notice_gate();
    require(start->timing && end->timing && start->recorded && end->recorded && !end->behind_gate &&
                end->at_ns <= host_ns && start->at_ns <= end->at_ns,
            RULE_COMPLETED_EVENTS, "a time from events that are unrecorded, unfinished or untimed");
    require(!end->spoilt, RULE_ERRORS_REPORTED, "a time from an interval in which a call failed");
    require(!tracing_is_on(), RULE_UNTRACED_EVENTS, "a time from events in a process that traces");
    *ms = (float)((double)(end->at_ns - start->at_ns) / 1e6);
    return fails(__func__) ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    (void)mode;
    queue_require_stream(stream);
    queue_disturb(__func__);
    if (fails(__func__))
        return cudaErrorUnknown;
    capture = NEW(struct CUgraph_st, 1);
    count_objects(1);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    free(graph->works);
    free(graph);
    count_objects(-1);
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    queue_require_stream(stream);
    require(capture != NULL, RULE_CAPTURE, "no capture was begun");
    *pGraph = capture;
    capture = NULL;
    if (!fails(__func__))
        return cudaSuccess;
    cudaGraphDestroy(*pGraph);
    *pGraph = NULL;
    return cudaErrorStreamCaptureInvalidated;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags)
{
    queue_disturb(__func__);
    if (fails(__func__) || flags)
        return cudaErrorUnknown;
    cudaGraph_t copy = NEW(struct CUgraph_st, 1);
    *copy = (struct CUgraph_st){mem_copy(graph->works, graph->count, sizeof *graph->works),
                                graph->count};
    *pGraphExec = (cudaGraphExec_t)copy;
    count_objects(1);
    return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    queue_require_stream(stream);
    queue_disturb(__func__);
    return fails(__func__) || !graphExec ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    cudaGraph_t graph = (cudaGraph_t)graphExec;

    queue_require_stream(stream);
    if (fails(__func__))
        return cudaErrorUnknown;
    host_ns += (int64_t)(script.graph_launch + !graph->replayed * script.first_replay);
    graph->replayed = true;
    for (size_t i = 0; i < graph->count; i++)
        run(&graph->works[i]);
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    return cudaGraphDestroy((cudaGraph_t)graphExec);
}
