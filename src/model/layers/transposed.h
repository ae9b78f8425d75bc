/* The transposed convolution, for a library that has only ordinary ones. */
#ifndef CX_MODEL_LAYERS_TRANSPOSED_H
#define CX_MODEL_LAYERS_TRANSPOSED_H

#include "model/layer.h"

/* The ordinary layer that reads this one's output and writes its input, with the same weights and
 * no bias. Its `padding_end` is negative where `output_padding` is the larger. */
struct layer transposed_mirror(const struct layer *layer);

#endif
