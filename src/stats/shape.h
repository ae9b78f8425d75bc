/* Does a series keep its level? A step, a line and a decay from the start are each fitted, and the
 * best is judged against the long-run variance of what it leaves over. */
#ifndef CX_STATS_SHAPE_H
#define CX_STATS_SHAPE_H

#include <stddef.h>

enum shape_kind { SHAPE_FLAT, SHAPE_STEP, SHAPE_LINE, SHAPE_DECAY, SHAPE_RAMP };

struct shape {
    enum shape_kind kind;
    double size; /* the end's level less the start's */
    double
        place; /* a step's first index, a decay's time constant, a ramp's end, or a line's length */
};

/* SHAPE_FLAT unless the fit is as unlikely under stationary noise as a normal deviate of `z`. */
struct shape stats_fit_shape(const double *series, size_t count, double z);
/* The shape at an index, going from 0 at the start to `size`. */
double stats_shape_at(struct shape shape, double index);

#endif
