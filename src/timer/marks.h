/* Shared by the timers that put a mark (a CUDA event) on the device's stream before and after a
 * sample. With sync = each, one pair of marks is read at once and reused. Otherwise each sample has
 * its own pair, and all are read at the end. */
#ifndef CX_TIMER_MARKS_H
#define CX_TIMER_MARKS_H

#include "timer/timer.h"

int marks_open(const struct sampler *sampler, struct error *err);
/* These two go around the sample's work. */
int marks_begin(const struct sampler *sampler, size_t index, struct error *err);
int marks_end(const struct sampler *sampler, size_t index, double *seconds, struct error *err);
int marks_read(const struct sampler *sampler, size_t index, double *seconds, struct error *err);

#endif
