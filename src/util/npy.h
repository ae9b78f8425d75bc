/* NumPy's .npy files of floats: f2, f4 or f8, either byte order, C or Fortran order. */
#ifndef CX_UTIL_NPY_H
#define CX_UTIL_NPY_H

#include "util/dims.h"
#include "util/error.h"

/* Gives float32 in C order. Values that are not finite are bad input. The caller frees. If `values`
 * is NULL, it reads the header only, and checks that the file is as long as it promises. */
int npy_read(const char *path, struct dims *shape, float **values, struct error *err);
int npy_write(const char *path, const struct dims *shape, const float *values, struct error *err);

#endif
