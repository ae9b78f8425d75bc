/* Integer arithmetic: + - * / % and parentheses, on numbers and on other keys ($channels). */
#ifndef CX_EXPERIMENT_FORMULA_H
#define CX_EXPERIMENT_FORMULA_H

#include <stdint.h>

#include "util/error.h"

enum { NESTING_MAX = 32 };

typedef int formula_lookup(void *context, const char *name, int64_t *value, struct error *err);

/* Bad syntax is CX_EINPUT at `where`. Overflow and division by zero depend on the other keys'
 * values, so they are CX_EUNSUPPORTED. Division rounds towards zero. With a NULL `lookup` it only
 * checks the syntax, and that every $name is a key that holds an integer. */
int formula_evaluate(const char *text, struct where where, formula_lookup *lookup, void *context,
                     int64_t *value, struct error *err);

/* Splits "2.kernel" into layer 1, counted from 0, and "kernel". Without a number it leaves
 * `*layer` alone. */
const char *formula_split_name(const char *name, size_t *layer);

#endif
