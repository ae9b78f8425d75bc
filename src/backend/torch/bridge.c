#include "backend/torch/bridge.h"

#include "util/text.h"
#include "wire/message.h"
#include "wire/record.h"
#include "worker/cupti.h"
#include "worker/host.h"
#include "worker/kernels.h"
#include "worker/nvml.h"
#include "worker/verify.h"

/* A worker is one process with one visit at a time. */
static struct {
    struct error err;
    struct process process;
    struct facts offers;
    struct settings settings;
    struct visit_request request;
    struct problem problem;
    struct contents contents;
    struct visit visit;
    struct trace trace;
    struct nvml nvml;
} state;

const char *bridge_reason(void)
{
    return state.err.message;
}

int bridge_hello(const char *line)
{
    json_t *request = json_loads(line, 0, NULL);
    int64_t first_cpu;
    int rc = message_read_hello(request, &state.process, &first_cpu, &state.err);

    json_decref(request);
    return rc;
}

void bridge_offer(const char *keys, const char *values)
{
    offers_add(&state.offers, keys, values);
}

int bridge_check_memory(double bytes, double free_bytes)
{
    return problem_check_memory(bytes, free_bytes, &state.err);
}

static int begin(json_t *request, double free_bytes)
{
    TRY(message_read_settings(request, &state.process, &state.settings, &state.err));
    TRY(bridge_check_memory(settings_bytes(&state.settings), free_bytes));
    settings_resolve(&state.settings, process_on_gpu(&state.process));
    if (!text_equal(message_request_name(request), "visit"))
        return CX_OK;
    TRY(offers_check(&state.offers, &state.settings, &state.err));
    TRY(message_read_visit(request, &state.request, &state.err));
    TRY(problem_check_counts(&state.settings, &state.err));
    TRY(problem_check_trace(&state.settings, &state.request, &state.err));
    problem_init(&state.problem, &state.settings);
    return contents_open(&state.contents, &state.problem, (uint64_t)state.request.seed, &state.err);
}

int bridge_begin(const char *line, int on_gpu, double free_bytes)
{
    json_t *request = json_loads(line, 0, NULL);

    state.visit = visit_blank();
    state.process.device = on_gpu ? "gpu" : "cpu";
    int rc = begin(request, free_bytes);
    json_decref(request);
    return rc;
}

/* Takes over the JSON. The text lasts until the next call. */
static const char *as_text(json_t *json)
{
    static char *text;

    free(text);
    text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    return text;
}

const char *bridge_offers(void)
{
    json_t *reply = reply_hello(&(struct worker_info){.offers = state.offers});
    const char *text = as_text(json_pack("{s:O, s:O}", "offers", json_object_get(reply, "offers"),
                                         "supports", json_object_get(reply, "supports")));

    json_decref(reply);
    return text;
}

const char *bridge_process(void)
{
    return as_text(record_add_all(json_object(), key_fields(HOME_PROCESS), &state.process));
}

const char *bridge_request(void)
{
    const struct settings *settings = &state.settings;
    json_t *layers = json_array();

    for (size_t i = 0; i < settings->layer_count; i++)
        json_array_append_new(
            layers, record_add_all(json_object(), key_fields(HOME_LAYER), &settings->layers[i]));
    return as_text(json_pack("{s:o, s:o, s:o}", "settings",
                             record_add_all(json_object(), key_fields(HOME_SETTINGS), settings),
                             "layers", layers, "tensors", message_tensors(settings)));
}

void bridge_end(void)
{
    trace_free(&state.trace);
    contents_close(&state.contents);
    problem_free(&state.problem);
    settings_free(&state.settings);
}

void bridge_fill(size_t tensor, uint64_t generation, void *to)
{
    struct fill fill = contents_fill(&state.contents, tensor, generation);

    fill_host(&fill, state.settings.dtype, to, state.problem.tensors[tensor].elements);
}

int bridge_recipe(size_t tensor, uint64_t generation, struct recipe *recipe)
{
    struct fill fill = contents_fill(&state.contents, tensor, generation);

    *recipe = fill.recipe;
    return !fill.values;
}

static int copy_tensor(void *context, size_t tensor, float *values, struct error *err)
{
    const float *const *tensors = context;

    (void)err;
    memcpy(values, tensors[tensor], state.problem.tensors[tensor].elements * sizeof *values);
    return CX_OK;
}

int bridge_verify(const float *const *values)
{
    return verify_results(&state.contents, copy_tensor, (void *)values, state.request.save_prefix,
                          &state.visit, &state.err);
}

int bridge_evict(const void *buffer, size_t bytes)
{
    return host_evict(buffer, bytes, &state.err);
}

int bridge_trace_start(void)
{
    return trace_start(&state.trace, &cupti_tracer,
                       (double)state.settings.iterations * (double)state.settings.ops_per_iter,
                       &state.err);
}

void bridge_trace_open_window(int64_t operations)
{
    trace_open_window(&state.trace, operations);
}

void bridge_trace_close_window(void)
{
    trace_close_window(&state.trace);
}

int bridge_trace_settle(void)
{
    return trace_settle(&state.trace, settings_warm_up(&state.settings), &state.err);
}

const char *bridge_trace_result(void)
{
    json_t *intervals = json_array(), *result = json_pack("{s:o}", "intervals_ns", intervals);
    struct implementation traced = {0};

    for (size_t i = 0; i + 1 < state.trace.window_count; i++)
        json_array_append_new(intervals,
                              json_integer(llround(1e9 * trace_seconds(&state.trace, i))));
    kernels_list(&state.trace, &traced);
    record_add_implementation(result, &traced);
    implementation_free(&traced);
    return as_text(result);
}

const char *bridge_busy_hint(void)
{
    return DEVICE_BUSY_HINT;
}

const char *bridge_watch_gpu(const char *pci_bus_id)
{
    return nvml_open(&state.nvml, pci_bus_id);
}

void bridge_observe(void)
{
    nvml_read(&state.nvml, &state.visit);
}

const char *bridge_figures(void)
{
    return as_text(record_add(json_object(), visit_measured_fields, &state.visit));
}
