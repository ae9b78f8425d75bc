/* Picks an execution plan for one pass, or lists them all. */
#ifndef CX_CUDNN_CHOOSE_H
#define CX_CUDNN_CHOOSE_H

#include "backend/cudnn/descriptors.h"
#include "model/tensors.h"

struct choice {
    descriptor plan;
    const char *name; /* an engine's, after "fused_" if it adds the bias too */
    bool fused;
    int64_t workspace_bytes;
};

/* The layer's named engine, or else the heuristic's first that the settings allow. */
int choose_plan(struct descriptors *owner, cudnnHandle_t handle, const struct settings *settings,
                const struct pass *pass, struct choice *choice, struct error *err);
/* What both heuristics and the fallback list offer, then every engine with its default knobs. */
int choose_list(cudnnHandle_t handle, const struct settings *settings, const struct pass *pass,
                struct names *names, struct error *err);

#endif
