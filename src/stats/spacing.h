/* Finds a timer's step: the unit of which all the times are multiples, or 0 if there is none. */
#ifndef CX_STATS_SPACING_H
#define CX_STATS_SPACING_H

#include <stdbool.h>
#include <stddef.h>

/* Whether two values differ by more than a calculation's rounding. */
bool stats_differ(double lower, double higher);

double stats_exact_step(const double *sorted, size_t count);
/* For multiples that were then rounded or jittered, so that each is a narrow cluster. It also needs
 * the values in the order in which they were taken. */
double stats_blurred_step(const double *sorted, const double *in_order, size_t count);
/* How many significant digits it takes to print the value, up to `most`. */
int stats_digits(double value, int most);
/* What one unit in the last digit is worth, if the value is printed with that many digits. */
double stats_digit_place(double value, int digits);

#endif
