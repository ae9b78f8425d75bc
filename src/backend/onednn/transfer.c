/* Moves values between logical order and the layout in which a tensor is kept. */
#include <stdlib.h>

#include "backend/onednn/backend.h"
#include "backend/onednn/choose.h"
#include "worker/host.h"

struct transfer {
    const struct format *kept;
    struct format plain;
    void *logical; /* the values in logical order: the tensor's own buffer, or else `staging` */
    void *staging;
};

static int transfer_open(struct transfer *transfer, const struct program *program, size_t index,
                         void *buffer, struct error *err)
{
    const struct settings *settings = program->problem->settings;
    const struct tensor *tensor = &program->problem->tensors[index];

    transfer->kept = &program->views[program->kept[index]].format;
    transfer->logical = buffer;
    TRY(choose_format(&transfer->plain, settings, tensor->layer, tensor->role, LAYOUT_NCHW, err));
    if (dnnl_memory_desc_equal(transfer->plain.desc, transfer->kept->desc))
        return CX_OK;
    transfer->logical = transfer->staging = malloc(tensor->elements * dtype_bytes(settings->dtype));
    return transfer->staging ? CX_OK : error_set(err, CX_EFAIL, "out of memory for a staging copy");
}

static void transfer_close(struct transfer *transfer)
{
    format_destroy(&transfer->plain);
    free(transfer->staging);
}

static int convert(const struct backend *backend, const struct format *from_format, void *from,
                   const struct format *to_format, void *to, struct error *err)
{
    dnnl_exec_arg_t arguments[] = {{DNNL_ARG_FROM, NULL}, {DNNL_ARG_TO, NULL}};
    dnnl_primitive_t reorder;

    TRY(program_create_reorder(backend->engine, from_format, to_format, &reorder, err));
    dnnl_status_t status =
        dnnl_memory_create(&arguments[0].memory, from_format->desc, backend->engine, from);
    if (status == dnnl_success)
        status = dnnl_memory_create(&arguments[1].memory, to_format->desc, backend->engine, to);
    if (status == dnnl_success)
        status = dnnl_primitive_execute(reorder, backend->stream, 2, arguments);
    if (status == dnnl_success)
        status = dnnl_stream_wait(backend->stream);
    dnnl_memory_destroy(arguments[0].memory);
    dnnl_memory_destroy(arguments[1].memory);
    dnnl_primitive_destroy(reorder);
    return onednn_check(status, "convert a tensor", err);
}

int transfer_fill(struct backend *backend, size_t tensor, void *buffer, const struct fill *fill,
                  struct error *err)
{
    const struct problem *problem = backend->program.problem;
    struct transfer transfer = {0};
    int rc = transfer_open(&transfer, &backend->program, tensor, buffer, err);

    host_prefault(buffer, problem->tensors[tensor].bytes);
    if (transfer.staging)
        host_prefault(transfer.staging,
                      problem->tensors[tensor].elements * dtype_bytes(problem->settings->dtype));
    if (rc == CX_OK)
        fill_host(fill, problem->settings->dtype, transfer.logical,
                  problem->tensors[tensor].elements);
    if (rc == CX_OK && transfer.staging)
        rc = convert(backend, &transfer.plain, transfer.staging, transfer.kept, buffer, err);
    transfer_close(&transfer);
    return rc;
}

int transfer_read(struct backend *backend, size_t tensor, void *buffer, float *values,
                  struct error *err)
{
    const struct problem *problem = backend->program.problem;
    struct transfer transfer = {0};
    int rc = transfer_open(&transfer, &backend->program, tensor, buffer, err);

    if (rc == CX_OK && transfer.staging)
        rc = convert(backend, transfer.kept, buffer, &transfer.plain, transfer.staging, err);
    if (rc == CX_OK)
        fill_widen(transfer.logical, problem->settings->dtype, values,
                   problem->tensors[tensor].elements);
    transfer_close(&transfer);
    return rc;
}
