/* An engine configuration and its name: the engine's index, then each knob, as in eng34_k2=1_k5=0.
 * The name is all that another process needs to build the same plan. */
#ifndef CX_CUDNN_ENGINE_H
#define CX_CUDNN_ENGINE_H

#include "backend/cudnn/descriptors.h"
#include "model/settings.h"

/* Gives the name, or CX_EUNSUPPORTED for an engine whose arithmetic the settings rule out. */
int engine_examine(descriptor config, const struct settings *settings, const char **name,
                   struct error *err);
int engine_from_name(struct descriptors *owner, descriptor graph, const char *name,
                     descriptor *config, struct error *err);

#endif
