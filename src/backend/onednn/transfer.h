/* Moves values between logical order and the layout in which a tensor is kept. */
#ifndef CX_ONEDNN_TRANSFER_H
#define CX_ONEDNN_TRANSFER_H

#include "backend/onednn/program.h"
#include "worker/fill.h"

int transfer_fill(const struct program *program, dnnl_stream_t stream, size_t tensor, void *buffer,
                  const struct fill *fill, struct error *err);
int transfer_read(const struct program *program, dnnl_stream_t stream, size_t tensor, void *buffer,
                  float *values, struct error *err);

#endif
