#include "backend/torch/bridge.h"

#include "util/text.h"
#include "wire/message.h"
#include "wire/record.h"
#include "worker/host.h"
#include "worker/nvml.h"
#include "worker/verify.h"

/* A worker is one process with one visit at a time. */
static struct {
    struct error err;
    struct process process;
    struct settings settings;
    struct visit_request request;
    struct problem problem;
    struct contents contents;
    struct visit visit;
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

int bridge_check_memory(double bytes, double free_bytes)
{
    return problem_check_memory(bytes, free_bytes, &state.err);
}

static int begin(json_t *request, double free_bytes)
{
    TRY(message_read_settings(request, &state.settings, &state.err));
    TRY(bridge_check_memory(settings_bytes(&state.settings), free_bytes));
    if (!text_equal(message_request_name(request), "visit"))
        return CX_OK;
    TRY(message_read_visit(request, &state.request, &state.err));
    TRY(problem_check_counts(&state.settings, &state.err));
    problem_init(&state.problem, &state.settings);
    return contents_open(&state.contents, &state.problem, (uint64_t)state.request.seed, &state.err);
}

int bridge_begin(const char *line, int on_gpu, double free_bytes)
{
    json_t *request = json_loads(line, 0, NULL);

    state.visit = visit_blank();
    state.settings = (struct settings){.process = state.process};
    state.settings.process.device = on_gpu ? "gpu" : "cpu";
    int rc = begin(request, free_bytes);
    json_decref(request);
    return rc;
}

void bridge_end(void)
{
    contents_close(&state.contents);
    settings_free(&state.settings);
}

void bridge_fill(size_t slot, uint64_t generation, void *to)
{
    struct fill fill = contents_fill(&state.contents, slot, generation);

    fill_host(&fill, state.settings.dtype, to, state.problem.slots[slot].elements);
}

int bridge_recipe(size_t slot, uint64_t generation, struct recipe *recipe)
{
    struct fill fill = contents_fill(&state.contents, slot, generation);

    *recipe = fill.recipe;
    return !fill.values;
}

static int copy_slot(void *context, size_t slot, float *values, struct error *err)
{
    const float *const *slots = context;

    (void)err;
    memcpy(values, slots[slot], state.problem.slots[slot].elements * sizeof *values);
    return CX_OK;
}

int bridge_verify(const float *const *values)
{
    return verify_results(&state.contents, copy_slot, (void *)values, state.request.save_prefix,
                          &state.visit, &state.err);
}

int bridge_evict(const void *buffer, size_t bytes)
{
    return host_evict(buffer, bytes, &state.err);
}

void bridge_watch_gpu(const char *pci_bus_id)
{
    nvml_open(&state.nvml, pci_bus_id);
}

void bridge_observe(void)
{
    nvml_read(&state.nvml, &state.visit);
}

const char *bridge_figures(void)
{
    static char text[2048];
    json_t *figures = record_add(json_object(), visit_measured_fields, &state.visit);
    size_t length = json_dumpb(figures, text, sizeof text - 1, JSON_COMPACT);
    json_decref(figures);
    text[length < sizeof text ? length : 0] = '\0';
    return text;
}
