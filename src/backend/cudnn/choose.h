/* Picks an execution plan for one pass, or lists them all. */
#ifndef CX_CUDNN_CHOOSE_H
#define CX_CUDNN_CHOOSE_H

#include "backend/cudnn/descriptors.h"
#include "model/tensors.h"

struct chosen_plan {
    descriptor plan;
    const char *name; /* the engine's name, prefixed with "fused_" if it also adds the bias */
    bool fused;
    bool was_named; /* the settings named this engine, so no other may replace it */
    int64_t workspace_bytes;
};

/* The text that identifies an engine in one particular pass, for the list of failed plans. */
const char *choose_tag(const struct pass *pass, const char *engine);
/* The layer's named engine, or else the heuristic's first that the settings allow and whose tag is
 * not among the `failed`. The heuristic takes 230 ms in a new process on an H200, so if `earlier`
 * names what it chose before, that is tried first. */
int choose_plan(struct descriptors *owner, cudnnHandle_t handle, const struct settings *settings,
                const struct pass *pass, const struct names *failed, const char *earlier,
                struct chosen_plan *chosen, struct error *err);
/* What both heuristics and the fallback list offer, then every engine with its default knobs. */
int choose_list(cudnnHandle_t handle, const struct settings *settings, const struct pass *pass,
                struct names *names, struct error *err);

#endif
