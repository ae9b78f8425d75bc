/* Does a series keep its level? A step, a line, and a decay or ramp at the start are each fitted.
 * The best fit is then tested against the long-run variance of its residuals. */
#ifndef CX_STATS_SHAPE_H
#define CX_STATS_SHAPE_H

#include <stddef.h>

enum shape_kind { SHAPE_FLAT, SHAPE_STEP, SHAPE_LINE, SHAPE_DECAY, SHAPE_RAMP };

struct shape {
    enum shape_kind kind;
    double size; /* the level at the end minus the level at the start */
    /* A step's first index, a decay's time constant, a ramp's end, or a line's length. */
    double place;
};

/* SHAPE_FLAT unless the fit is as unlikely under stationary noise as a normal deviate of `z`. */
struct shape stats_fit_shape(const double *series, size_t count, double z);
/* The shape at an index, going from 0 at the start to `size`. */
double stats_shape_at(struct shape shape, double index);

#endif
