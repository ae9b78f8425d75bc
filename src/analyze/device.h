/* What the device's own sensors say about a run. */
#ifndef CX_ANALYZE_DEVICE_H
#define CX_ANALYZE_DEVICE_H

#include "analyze/analysis.h"

/* Warns where throttling, or another process on the GPU, touched visits that count. */
void device_add_warnings(const struct run *run, struct names *warnings);

#endif
