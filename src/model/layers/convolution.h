/* What the convolution shares with the kinds of layer that extend it. */
#ifndef CX_MODEL_LAYERS_CONVOLUTION_H
#define CX_MODEL_LAYERS_CONVOLUTION_H

#include "model/layer.h"

/* How many positions the kernel spans in one dimension, with the gaps of its dilation. */
int64_t convolution_extent(const struct layer *layer, int dimension);
int convolution_check_groups(const struct layer *layer, const char **faulty_key, struct error *err);
/* Completes `padding` and `padding_end`. Under padding = same, the two sides of a dimension share
 * what `same_total` gives for it. */
void convolution_complete_padding(struct layer *layer, const struct facts *words,
                                  int64_t (*same_total)(const struct layer *, int dimension));
void reference_add_term(struct reference_sum *sum, double a, double b);
/* The sum of one channel of the output's gradient, which has the shape `output`. */
struct reference_sum reference_bias_gradient(const struct dims *output, struct operand gradient,
                                             size_t filter);

#endif
