/* convexp-worker-onednn: the back-end steps on oneDNN's CPU engine. */
#include "backend/onednn/backend.h"
#include "backend/onednn/choose.h"
#include "backend/onednn/team.h"
#include "util/mem.h"
#include "util/text.h"
#include "worker/host.h"
#include "worker/resident.h"

/* A cache line, as in PyTorch's allocator. */
enum { BUFFER_ALIGNMENT = 64 };
/* Enough for the layers of a large network. oneDNN's default is 1,024, and with AVX-512 that many
 * of oneDNN 3's plans hold hundreds of megabytes of generated code. */
enum { PLAN_CACHE_ENTRIES = 256 };

/* team_start has refused any isa that it does not know. */
static void add_offers(struct facts *offers)
{
    offers_add(offers,
               "groups stride dilation padding padding_end output_padding workspace_limit device "
               "threads isa",
               ANY_VALUE);
    offers_add(offers, "bias transposed tf32 deterministic pin ftz", "no yes");
    offers_add(offers, "direction", "forward backward_data backward_weights training");
    offers_add(offers, "dtype", "f32 f16 bf16");
    offers_add(offers, "layout", "nchw nhwc any");
    offers_add(offers, "reorder", "no data weights all");
}

static int onednn_open(struct backend **out, const struct process *process, int64_t first_cpu,
                       struct worker_info *info, struct error *err)
{
    struct backend *backend = *out = NEW(struct backend, 1);

    if (process_on_gpu(process))
        return error_set(err, CX_EUNSUPPORTED, "the oneDNN back end runs on the CPU only");
    TRY(team_start(process, first_cpu, info, err));
    DNNL_TRY(dnnl_engine_create(&backend->engine, dnnl_cpu, 0), "create an engine");
    DNNL_TRY(dnnl_stream_create(&backend->stream, backend->engine, dnnl_stream_default_flags),
             "create a stream");
    info->version = text_format("oneDNN %s", onednn_version());
    info->device = "cpu";
    add_offers(&info->offers);
    return CX_OK;
}

static void onednn_close(struct backend *backend)
{
    if (backend->stream)
        dnnl_stream_destroy(backend->stream);
    if (backend->engine)
        dnnl_engine_destroy(backend->engine);
    free(backend->sweep);
    free(backend);
}

static struct backend *onednn_open_clone(struct backend *backend)
{
    return mem_copy(&(struct backend){.engine = backend->engine, .stream = backend->stream}, 1,
                    sizeof *backend);
}

static void onednn_close_clone(struct backend *clone)
{
    free(clone);
}

/* A cached plan shows up twice in oneDNN's list of implementations, and so shifts the names of
 * those after it. The cache is therefore emptied and turned off wherever names matter. */
static int use_plan_cache(bool wanted, struct error *err)
{
    return onednn_check(dnnl_set_primitive_cache_capacity(wanted ? PLAN_CACHE_ENTRIES : 0),
                        "size its plan cache", err);
}

static int onednn_algorithms(struct backend *backend, const struct settings *settings,
                             const struct pass *pass, struct names *names, struct error *err)
{
    TRY(use_plan_cache(false, err));
    return choose_list(backend->engine, settings, pass, names, err);
}

static int onednn_plan(struct backend *backend, struct problem *problem, struct error *err)
{
    bool cached = problem->settings->setup != SETUP_EACH;

    for (size_t i = 0; i < problem->settings->layer_count; i++)
        cached &= !problem->settings->layers[i].algorithm;
    backend->program = (struct program){.engine = backend->engine, .problem = problem};
    TRY(use_plan_cache(cached, err));
    return program_build(&backend->program, err);
}

static int onednn_replan(struct backend *backend, struct error *err)
{
    return program_rebuild_convolutions(&backend->program, err);
}

static void onednn_unplan(struct backend *backend)
{
    steps_stop_tracing();
    program_free(&backend->program);
}

static double onednn_free_bytes(struct backend *backend)
{
    (void)backend;
    return host_free_bytes();
}

static size_t onednn_cache_bytes(struct backend *backend)
{
    (void)backend;
    return host_cache_bytes();
}

static int onednn_allocate(struct backend *backend, size_t bytes, void **buffer, struct error *err)
{
    (void)backend;
    if (posix_memalign(buffer, BUFFER_ALIGNMENT, bytes) != 0)
        return error_set(err, CX_EFAIL, "out of memory for a buffer of %zu bytes", bytes);
    return CX_OK;
}

static void onednn_release(struct backend *backend, void *buffer)
{
    (void)backend;
    free(buffer);
}

static int onednn_bind(struct backend *backend, void *const *buffers, struct error *err)
{
    backend->buffers = buffers;
    return program_bind(&backend->program, buffers, err);
}

static int sweep_caches(struct backend *backend, struct error *err)
{
    if (!backend->sweep) {
        backend->sweep_bytes = 2 * host_cache_bytes();
        TRY(onednn_allocate(backend, backend->sweep_bytes, (void **)&backend->sweep, err));
        /* Unwritten pages all map to the same zero page, so reading them would evict nothing. */
        memset(backend->sweep, 1, backend->sweep_bytes);
        resident_leave_out(backend->sweep_bytes);
    }
    team_sweep(backend->sweep, backend->sweep_bytes);
    return CX_OK;
}

/* A cache may shield hot lines from a sweep, so `all` evicts the buffers by address as well. */
static int onednn_flush(struct backend *backend, enum flush flush, struct error *err)
{
    const struct problem *problem = backend->program.problem;

    for (size_t i = 0; i < problem->tensor_count; i++)
        TRY(host_evict(backend->buffers[i], problem->tensors[i].bytes, err));
    return flush == FLUSH_ALL ? sweep_caches(backend, err) : CX_OK;
}

static int onednn_drain(struct backend *backend, struct error *err)
{
    return onednn_check(dnnl_stream_wait(backend->stream), "wait for its stream", err);
}

int main(void)
{
    static const struct backend_ops ops = {
        .open = onednn_open,
        .close = onednn_close,
        .algorithms = onednn_algorithms,
        .plan = onednn_plan,
        .replan = onednn_replan,
        .unplan = onednn_unplan,
        .free_bytes = onednn_free_bytes,
        .cache_bytes = onednn_cache_bytes,
        .allocate = onednn_allocate,
        .release = onednn_release,
        .fill = transfer_fill,
        .read = transfer_read,
        .bind = onednn_bind,
        .flush = onednn_flush,
        .enqueue = steps_run,
        .drain = onednn_drain,
        .buffers_are_resident = true,
        .open_clone = onednn_open_clone,
        .close_clone = onednn_close_clone,
        .tracer = &steps_tracer,
        .convert = steps_convert,
    };

    return worker_serve(&ops);
}
