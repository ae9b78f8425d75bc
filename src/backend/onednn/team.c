#include "backend/onednn/team.h"

#include <dnnl.h>
#include <dnnl_debug.h>
#include <omp.h>

#include "util/mem.h"
#include "util/text.h"
#include "worker/host.h"

static const struct {
    const char *name;
    dnnl_cpu_isa_t isa;
} instruction_sets[] = {
    {"native", (dnnl_cpu_isa_t)0},
    {"sse41", dnnl_cpu_isa_sse41},
    {"avx", dnnl_cpu_isa_avx},
    {"avx2", dnnl_cpu_isa_avx2},
    {"avx2_vnni", dnnl_cpu_isa_avx2_vnni},
    {"avx512", dnnl_cpu_isa_avx512_core},
    {"avx512_vnni", dnnl_cpu_isa_avx512_core_vnni},
    {"avx512_bf16", dnnl_cpu_isa_avx512_core_bf16},
    {"amx", dnnl_cpu_isa_avx512_core_amx},
};

static int limit_instructions(const char *name, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(instruction_sets); i++) {
        dnnl_cpu_isa_t isa = instruction_sets[i].isa;

        if (!text_equal(instruction_sets[i].name, name))
            continue;
        /* The limit is only a maximum: if the processor lacks it, oneDNN silently uses an older
         * set. */
        if (!isa ||
            (dnnl_set_max_cpu_isa(isa) == dnnl_success && dnnl_get_effective_cpu_isa() == isa))
            return CX_OK;
    }
    return error_set(err, CX_EUNSUPPORTED, "oneDNN cannot run with isa = %s on this processor",
                     name);
}

int team_start(const struct process *process, int64_t first_cpu, struct worker_info *info,
               struct error *err)
{
    int threads = process->threads == THREADS_ALL ? host_core_count() : (int)process->threads;
    int started = 0, pinned = 0, flushing = 0;

    TRY(limit_instructions(process->isa, err));
    int *cpus = NEW(int, (size_t)threads);
    if (process->pin)
        host_choose_cpus(first_cpu, cpus, threads);
    omp_set_dynamic(0);
    omp_set_num_threads(threads);
#pragma omp parallel reduction(+ : started, pinned, flushing)
    {
        started++;
        pinned += !process->pin || host_pin(cpus[omp_get_thread_num()]);
        flushing += host_flush_subnormals(process->ftz);
    }
    free(cpus);
    if (started != threads)
        return error_set(err, CX_EUNSUPPORTED, "OpenMP started %d of %d threads", started, threads);
    if (pinned != threads)
        return error_set(err, CX_EUNSUPPORTED, "threads cannot be pinned here; set pin = no");
    if (flushing != threads)
        return error_set(err, CX_EUNSUPPORTED, "this processor cannot flush subnormals to zero");
    info->threads = threads;
    facts_set(&info->facts, "instructions", dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa()));
    return CX_OK;
}

void team_sweep(const char *buffer, size_t bytes)
{
#pragma omp parallel
    {
        size_t share = bytes / (size_t)omp_get_num_threads();

        host_sweep(buffer + share * (size_t)omp_get_thread_num(), share);
    }
}
