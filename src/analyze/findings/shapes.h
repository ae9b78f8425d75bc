/* A slow warmup, a step and a drift are rival shapes for the same samples. So one fit decides
 * among them, and hands the winner to the file of its kind. */
#ifndef CX_ANALYZE_FINDINGS_SHAPES_H
#define CX_ANALYZE_FINDINGS_SHAPES_H

#include "analyze/findings/findings.h"

void shapes_find(struct search *search, struct point_samples *samples);

bool slow_warmup_is_shape(struct shape shape, size_t length);
void slow_warmup_report(struct search *search, struct point_samples *samples, struct shape shape);
void step_report(struct search *search, struct point_samples *samples, struct shape shape,
                 bool across_visits);
void drift_report(struct search *search, struct point_samples *samples, struct shape shape,
                  bool across_visits);

#endif
