#ifndef CX_ANALYZE_DEVICE_H
#define CX_ANALYZE_DEVICE_H

#include "analyze/analysis.h"

/* Warns if the GPU was throttled, or used by another process, during any visit that counts. */
void device_add_warnings(const struct run *run, struct names *warnings);

#endif
