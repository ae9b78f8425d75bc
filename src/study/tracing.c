/* Tracing changes times, so it has short visits of its own, before the first replicate. They keep
 * the point's flush, pause and refresh, since those can change how long a kernel runs. Points that
 * differ only in their timer or their counts share one visit. */
#include "study/tracing.h"

#include <glib.h>

#include "analyze/device_share.h"
#include "measure/shard.h"
#include "util/lookup.h"
#include "util/text.h"

/* A refresh's cost has faded after 5 calls, so the call before each of 12 refreshes is a fair
 * baseline for the call after it. */
enum { REFRESH_PERIOD = 5, GPU_SAMPLES = 12 * REFRESH_PERIOD + 1, CPU_SAMPLES = 11 };
/* More operations in a sample would only make more records of the same. PyTorch's profiler, which
 * traces a CPU, takes a millisecond to read back each. */
enum { MOST_GPU_OPERATIONS = 1000, MOST_CPU_OPERATIONS = 4 };
/* Traced times are compared with the samples, so a GPU first gets time to reach its clock rate. */
static const double GPU_WARMUP_S = 0.05, GPU_LIMIT_S = 0.5, CPU_LIMIT_S = 0.02;
/* Each point's visit keeps the GPU warm for the next, so the points divide this much warmup among
 * them, down to a minimum for each. */
static const double ALL_GPU_WARMUPS_S = 0.5, LEAST_GPU_WARMUP_S = 0.01;
/* A longer pause is cut to this, so that it does not hold up the run. */
static const double LONGEST_IDLE_S = 1;

/* The result shares the point's layers, and must not be freed. */
static struct settings settings_to_trace(const struct point *point, size_t point_count)
{
    struct settings settings = point->settings;
    bool gpu = point->asynchronous;

    settings.timer = gpu ? kernel_timer.name : host_timer.name;
    settings.sync = SYNC_EACH;
    settings.idle = MIN(settings.idle, LONGEST_IDLE_S);
    settings.warmup = 1;
    settings.warmup_time =
        gpu ? CLAMP(ALL_GPU_WARMUPS_S / (double)point_count, LEAST_GPU_WARMUP_S, GPU_WARMUP_S) : 0;
    settings.iterations = gpu ? GPU_SAMPLES : CPU_SAMPLES;
    settings.ops_per_iter =
        MIN(settings.ops_per_iter, gpu ? MOST_GPU_OPERATIONS : MOST_CPU_OPERATIONS);
    if (settings.refresh > 1)
        settings.refresh = gpu ? REFRESH_PERIOD : REFRESH_NEVER;
    return settings;
}

static int visit_once(struct point *point, struct worker_pool *workers,
                      const struct settings *settings, bool trace, struct error *err)
{
    struct visit_request request = {.trace = trace,
                                    .time_limit =
                                        MAX(workload_of(settings)->least_trace_s,
                                            point->asynchronous ? GPU_LIMIT_S : CPU_LIMIT_S)};
    struct visit visit;

    TRY(worker_pool_visit(workers, settings, &request, &visit, err));
    implementation_take_kernels(&point->implementation, &visit.implementation);
    if (point->asynchronous)
        point->device_time = split_device_time(&visit, settings);
    visit_free(&visit);
    return CX_OK;
}

static int trace_point(struct point *point, struct worker_pool *workers, struct settings settings,
                       struct error *err)
{
    int rc = visit_once(point, workers, &settings, true, err);

    if (rc == CX_OK || rc == CX_EINTERRUPTED)
        return rc;
    point->untraced = text_intern(err->message);
    /* The gated timer cannot name kernels, but still separates the GPU's time from the host's. */
    settings.timer = gated_timer.name;
    return point->asynchronous ? visit_once(point, workers, &settings, false, err) : rc;
}

static bool can_trace(struct worker_pool *workers, const struct point *point)
{
    const struct worker_info *info;
    struct error ignored;

    return worker_pool_greet(workers, &point->settings.process, &info, &ignored) == CX_OK &&
           info->traces;
}

static int trace_points(struct run *run, struct worker_pool *workers, const bool *wanted, bool gpu,
                        struct error *err)
{
    struct lookup traced = {0};
    int rc = CX_OK;

    for (size_t i = 0; rc != CX_EINTERRUPTED && i < run->point_count; i++) {
        struct point *point = &run->points[i];

        if (!wanted[i] || point->asynchronous != gpu)
            continue;
        struct settings settings = settings_to_trace(point, run->point_count);
        size_t twin = lookup_claim(&traced, settings_identity(&settings), i);
        if (twin == i)
            rc = trace_point(point, workers, settings, err);
        else
            point_take_trace(point, &run->points[twin]);
    }
    lookup_free(&traced);
    return rc == CX_EINTERRUPTED ? rc : CX_OK;
}

int tracing_run(struct run *run, struct worker_pool *workers, struct error *err)
{
    /* In a sharded run, a point is traced by the shard that measures its first replicate. */
    g_autofree size_t *groups = run_groups(run);
    g_autofree bool *wanted = shard_points(run, groups, 0);

    for (size_t i = 0; i < run->point_count; i++)
        wanted[i] =
            wanted[i] && point_is_live(&run->points[i]) && can_trace(workers, &run->points[i]);
    /* A CPU is traced in the pilot's workers, which are warm. A GPU needs new ones, since CUPTI
     * never shares a process with another timer. */
    TRY(trace_points(run, workers, wanted, false, err));
    worker_pool_dismiss(workers);
    return trace_points(run, workers, wanted, true, err);
}
