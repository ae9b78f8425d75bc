#include "backend/cudnn/backend.h"

#include "util/mem.h"
#include "util/text.h"
#include "worker/cupti.h"
#include "worker/host.h"

/* If this many plans fail in a row, the cause must be something other than the plans. */
enum { MOST_FAILED_PLANS = 8 };

static int check_process(const struct process *process, struct error *err)
{
    if (text_equal(process->device, "cpu"))
        return error_set(err, CX_EUNSUPPORTED, "cuDNN runs on a GPU only");
    if (process->threads != 1 || process->ftz || !text_equal(process->isa, "native"))
        return error_set(
            err, CX_EUNSUPPORTED,
            "threads, isa and ftz are settings of a CPU, which cuDNN cannot carry out");
    return CX_OK;
}

static void add_offers(struct facts *offers)
{
    offers_add(offers,
               "groups stride dilation padding padding_end output_padding workspace_limit device",
               ANY_VALUE);
    offers_add(offers, "bias transposed tf32 deterministic pin", "no yes");
    offers_add(offers, "direction", "forward backward_data backward_weights training");
    offers_add(offers, "dtype", "f32 f16 bf16");
    offers_add(offers, "layout", "nchw nhwc any");
    offers_add(offers, "reorder", "no data weights all");
}

static int cudnn_open(struct backend **out, const struct process *process, int64_t first_cpu,
                      struct worker_info *info, struct error *err)
{
    struct backend *backend = *out = NEW(struct backend, 1);
    char bus_id[32];
    int cpu;

    TRY(check_process(process, err));
    TRY(device_open(&backend->device, process->device, info, err));
    TRY(CUDA(cudaDeviceGetPCIBusId, bus_id, sizeof bus_id, backend->device.ordinal));
    info->warning = nvml_open(&backend->nvml, bus_id);
    /* Pinned only now, so that the driver's own threads are not confined to the launching core. */
    host_choose_cpus(first_cpu, &cpu, 1);
    if (process->pin && !host_pin(cpu))
        return error_set(err, CX_EUNSUPPORTED, "threads cannot be pinned here; set pin = no");
    info->threads = 1;
    info->asynchronous = true;
    info->separates = "timer=kernel";
    add_offers(&info->offers);
    return CX_OK;
}

static void cudnn_close(struct backend *backend)
{
    nvml_close(&backend->nvml);
    timers_close(backend);
    device_close(&backend->device);
    names_free(&backend->failed_plans);
    free(backend);
}

/* It shares the device's handles, which only the original state closes. */
static struct backend *cudnn_open_clone(struct backend *backend)
{
    return mem_copy(&(struct backend){.device = backend->device, .nvml = backend->nvml}, 1,
                    sizeof *backend);
}

static void cudnn_close_clone(struct backend *clone)
{
    timers_close(clone);
    names_free(&clone->failed_plans);
    free(clone);
}

static int cudnn_algorithms(struct backend *backend, const struct settings *settings,
                            const struct pass *pass, struct names *names, struct error *err)
{
    return choose_list(backend->device.handle, settings, pass, names, err);
}

static int cudnn_plan(struct backend *backend, struct problem *problem, struct error *err)
{
    if (!backend->plans_again)
        names_free(&backend->failed_plans);
    backend->plans_again = false;
    backend->known_failures = backend->failed_plans.count;
    backend->program = (struct program){
        .device = &backend->device, .problem = problem, .failed_plans = &backend->failed_plans};
    TRY(program_build(&backend->program, err));
    problem->launches = program_launches(&backend->program);
    return CX_OK;
}

/* A plan that cuDNN has built may still fail to run. Like PyTorch, we then try the next. */
static bool cudnn_abandon_plan(struct backend *backend)
{
    backend->plans_again = backend->failed_plans.count > backend->known_failures &&
                           backend->failed_plans.count <= MOST_FAILED_PLANS;
    backend->known_failures = backend->failed_plans.count;
    return backend->plans_again;
}

static int cudnn_replan(struct backend *backend, struct error *err)
{
    return program_replan(&backend->program, err);
}

static void cudnn_unplan(struct backend *backend)
{
    cudaStreamSynchronize(backend->device.stream);
    timers_drop_graph(backend);
    program_free(&backend->program);
}

static double cudnn_free_bytes(struct backend *backend)
{
    size_t available, total;

    /* If the driver will not say, the allocation itself reports any shortage. */
    if (cudaMemGetInfo(&available, &total) != cudaSuccess)
        return 0x1p50;
    return fmax(
        (double)available - (backend->device.sweep ? 0 : 2 * (double)backend->device.l2_bytes), 0);
}

static size_t cudnn_cache_bytes(struct backend *backend)
{
    return backend->device.l2_bytes;
}

static int cudnn_allocate(struct backend *backend, size_t bytes, void **buffer, struct error *err)
{
    (void)backend;
    return CUDA(cudaMalloc, buffer, bytes);
}

static void cudnn_release(struct backend *backend, void *buffer)
{
    cudaStreamSynchronize(backend->device.stream);
    cudaFree(buffer);
}

static struct array logical_floats(struct array like, const float *values)
{
    like.data = (void *)values;
    like.type = ELEMENT_F32;
    like.channels_last = false;
    return like;
}

static void convert_on_host(struct array to, struct array from)
{
    const struct kernel_arguments arguments = {.to = to, .from = from};

    for (uint64_t position = 0; position < to.elements; position++)
        element_convert(&arguments, position);
}

/* Copies between a device tensor and floats in logical order on the host. Any conversion of type or
 * layout is done on the host, in a staging copy. */
static int transfer(struct backend *backend, size_t tensor, void *buffer, const float *values,
                    bool to_device, struct error *err)
{
    size_t bytes = backend->program.problem->tensors[tensor].bytes;
    struct array staged = program_array(&backend->program, tensor, (void *)values);
    bool direct = staged.type == ELEMENT_F32 && !staged.channels_last;

    if (!direct && !(staged.data = malloc(bytes)))
        return error_set(err, CX_EFAIL, "out of host memory for a staging copy");
    if (!direct && to_device)
        convert_on_host(staged, logical_floats(staged, values));
    int rc = to_device ? device_copy(&backend->device, buffer, staged.data, bytes,
                                     cudaMemcpyHostToDevice, err)
                       : device_copy(&backend->device, staged.data, buffer, bytes,
                                     cudaMemcpyDeviceToHost, err);
    if (!direct && !to_device && rc == CX_OK)
        convert_on_host(logical_floats(staged, values), staged);
    if (!direct)
        free(staged.data);
    return rc;
}

static int cudnn_fill(struct backend *backend, size_t tensor, void *buffer, const struct fill *fill,
                      struct error *err)
{
    if (fill->values)
        return transfer(backend, tensor, buffer, fill->values, true, err);
    return device_launch(
        &backend->device, KERNEL_FILL,
        (struct kernel_arguments){.to = program_array(&backend->program, tensor, buffer),
                                  .recipe = fill->recipe},
        err);
}

static int cudnn_read(struct backend *backend, size_t tensor, void *buffer, float *values,
                      struct error *err)
{
    return transfer(backend, tensor, buffer, values, false, err);
}

/* `scratch` is on the device, with room for the indexes and then the values. */
static int gather_through(struct backend *backend, struct array from, const uint64_t *indexes,
                          size_t count, uint64_t *scratch, float *values, struct error *err)
{
    const struct array to = {.data = scratch + count, .elements = count, .type = ELEMENT_F32};

    TRY(device_copy(&backend->device, scratch, indexes, count * sizeof *indexes,
                    cudaMemcpyHostToDevice, err));
    TRY(device_launch(&backend->device, KERNEL_GATHER,
                      (struct kernel_arguments){.to = to, .from = from, .indexes = scratch}, err));
    return device_copy(&backend->device, values, to.data, count * sizeof *values,
                       cudaMemcpyDeviceToHost, err);
}

static int cudnn_gather(struct backend *backend, size_t tensor, void *buffer,
                        const uint64_t *indexes, size_t count, float *values, struct error *err)
{
    void *scratch;

    TRY(cudnn_allocate(backend, count * (sizeof *indexes + sizeof *values), &scratch, err));
    int rc = gather_through(backend, program_array(&backend->program, tensor, buffer), indexes,
                            count, scratch, values, err);
    cudnn_release(backend, scratch);
    return rc;
}

static int cudnn_bind(struct backend *backend, void *const *buffers, struct error *err)
{
    return program_bind(&backend->program, buffers, err);
}

/* A GPU cannot evict by address, so `data` is carried out by sweeping the whole L2 as well. */
static int cudnn_flush(struct backend *backend, enum flush flush, struct error *err)
{
    (void)flush;
    return device_flush(&backend->device, err);
}

static int cudnn_enqueue(struct backend *backend, struct error *err)
{
    return program_run(&backend->program, err);
}

static int cudnn_convert(struct backend *backend, struct error *err)
{
    return program_convert(&backend->program, err);
}

static int cudnn_drain(struct backend *backend, struct error *err)
{
    TRY(device_drain(&backend->device, err));
    program_drop_retired(&backend->program);
    return CX_OK;
}

static void cudnn_observe(struct backend *backend, struct visit *visit)
{
    nvml_read(&backend->nvml, visit);
}

const struct backend_ops cudnn_ops = {
    .open = cudnn_open,
    .close = cudnn_close,
    .algorithms = cudnn_algorithms,
    .plan = cudnn_plan,
    .replan = cudnn_replan,
    .unplan = cudnn_unplan,
    .free_bytes = cudnn_free_bytes,
    .cache_bytes = cudnn_cache_bytes,
    .allocate = cudnn_allocate,
    .release = cudnn_release,
    .fill = cudnn_fill,
    .read = cudnn_read,
    .bind = cudnn_bind,
    .flush = cudnn_flush,
    .enqueue = cudnn_enqueue,
    .drain = cudnn_drain,
    .open_clone = cudnn_open_clone,
    .close_clone = cudnn_close_clone,
    .gather = cudnn_gather,
    .clock = &device_clock,
    .tracer = &cupti_tracer,
    .abandon_plan = cudnn_abandon_plan,
    .observe = cudnn_observe,
    .convert = cudnn_convert,
};
