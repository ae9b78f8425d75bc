/* What the timers share that put two marks on the device's stream around a sample. Under sync =
 * each one pair is read at once and used again; otherwise each sample has a pair, read at the end.
 */
#ifndef CX_TIMER_MARKS_H
#define CX_TIMER_MARKS_H

#include "timer/timer.h"

int marks_open(const struct sampler *sampler, struct error *err);
/* These two go around the sample's work. */
int marks_begin(const struct sampler *sampler, size_t index, struct error *err);
int marks_end(const struct sampler *sampler, size_t index, double *seconds, struct error *err);
int marks_read(const struct sampler *sampler, size_t index, double *seconds, struct error *err);

#endif
