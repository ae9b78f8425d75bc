/* The convolutions in a piece of Python, or in what print(model) shows. */
#ifndef CX_EXPERIMENT_PASTED_H
#define CX_EXPERIMENT_PASTED_H

#include "model/layer.h"
#include "util/names.h"

struct pasted_layer {
    int rank;
    struct facts keys; /* as an experiment file writes them; a lazy module has no channels */
    const char *dtype;
};

struct pasted {
    struct pasted_layer layers[LAYERS_MAX];
    size_t count;
    struct names left_out; /* each other call, such as ReLU or .cuda() */
};

/* `pasted` starts zeroed, and the caller frees it whatever this returns. */
int pasted_read(const char *text, struct pasted *pasted, struct error *err);
void pasted_free(struct pasted *pasted);

/* "(7, 7)" gives 7x7, and so does "torch.Size([7, 7])". False unless all are whole numbers. */
bool pasted_sizes(const char *text, struct dims *sizes);
/* Returns CX_EINPUT, with an example of a good call as the hint. */
int pasted_refuse(struct error *err, const char *what);

#endif
