/* Describes one pass over a layer to cuDNN as an operation graph. */
#ifndef CX_CUDNN_GRAPH_H
#define CX_CUDNN_GRAPH_H

#include "backend/cudnn/descriptors.h"
#include "model/tensors.h"

/* Every buffer has at least this alignment, which is the most that any engine asks for. */
enum { TENSOR_ALIGNMENT = 16 };

/* A tensor's identifier in variant packs. */
static inline int64_t graph_uid(enum role role)
{
    return 1 + role;
}

/* cuDNN has no favourite layout, so `any` is the one that its tensor cores read directly. */
bool graph_channels_last(const struct settings *settings);

/* With `fused`, the graph adds the bias too. */
int graph_build(struct descriptors *owner, cudnnHandle_t handle, const struct settings *settings,
                const struct pass *pass, bool fused, descriptor *graph, struct error *err);

#endif
