/* Finds NVIDIA's libraries when the worker starts, so that one build serves any installation of
 * CUDA 12 or 13 with any cuDNN 9: PyTorch's wheels, a conda environment or a toolkit. */
#ifndef CX_CUDNN_LOCATE_H
#define CX_CUDNN_LOCATE_H

#include "util/error.h"

/* The LD_LIBRARY_PATH that the loader needs: its current value, plus the libraries' folders. */
const char *locate_library_path(void);
/* Loads the CUDA runtime and cuDNN, for the back end to use. */
int locate_load(struct error *err);

#endif
