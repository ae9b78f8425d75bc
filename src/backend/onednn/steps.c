/* Runs a program's steps, and traces them. A CPU runs one primitive at a time, so the host's clock
 * around each is enough. */
#include "backend/onednn/backend.h"

#include "util/clock.h"
#include "util/mem.h"

static bool tracing;
static struct trace_record *records;
static size_t record_count;

int steps_run(struct backend *backend, struct error *err)
{
    const struct program *program = &backend->program;

    for (const struct step *step = program->steps; step < program->steps + program->step_count;
         step++) {
        int64_t start_ns = tracing ? clock_now_ns() : 0;

        DNNL_TRY(dnnl_primitive_execute(step->primitive, backend->stream, step->argument_count,
                                        step->arguments),
                 "execute");
        if (tracing) {
            struct trace_record record = {
                .symbol = step->name, .start_ns = start_ns, .end_ns = clock_now_ns()};

            APPEND(records, record_count, record);
        }
    }
    return CX_OK;
}

int steps_convert(struct backend *backend, struct error *err)
{
    const struct program *program = &backend->program;

    for (const struct step *step = program->steps; step < program->steps + program->step_count;
         step++)
        if (!step->pass)
            DNNL_TRY(dnnl_primitive_execute(step->primitive, backend->stream, step->argument_count,
                                            step->arguments),
                     "convert");
    return CX_OK;
}

void steps_stop_tracing(void)
{
    free(records);
    records = NULL;
    record_count = 0;
    tracing = false;
}

static int start(struct error *err)
{
    (void)err;
    tracing = true;
    return CX_OK;
}

static int collect(struct trace *trace, struct error *err)
{
    (void)err;
    for (size_t i = 0; i < record_count; i++)
        APPEND(trace->records, trace->record_count, records[i]);
    steps_stop_tracing();
    return CX_OK;
}

const struct tracer steps_tracer = {.start = start, .now_ns = clock_now_ns, .collect = collect};
