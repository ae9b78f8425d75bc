/* The `shapes` key: a file of layers, as the values of an axis. */
#ifndef CX_EXPERIMENT_SHAPES_SHAPES_H
#define CX_EXPERIMENT_SHAPES_SHAPES_H

#include "experiment/binding.h"
#include "model/layer.h"

enum { SHAPES_BYTES_MAX = 256 << 20 };

/* Gives the binding one value for each distinct layer: its label is the layer's name, and its
 * number how often the layer occurs. */
int shapes_load(struct binding *binding, const char *path, struct error *err);
struct layer shapes_layer(const struct value *value);

#endif
