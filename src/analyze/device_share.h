/* Divides the differences of a run on a GPU between the device and the host. */
#ifndef CX_ANALYZE_DEVICE_SHARE_H
#define CX_ANALYZE_DEVICE_SHARE_H

#include "analyze/analysis.h"

/* The device's time for one operation, from a visit whose timer measures only the device. */
struct device_time split_device_time(const struct visit *visit, const struct settings *settings);
struct split split_comparison(const struct run *run, const struct summary *summaries,
                              const struct comparison *comparison);
/* `dispatch` is how much longer the host spends in the call after a refresh. */
struct split split_refresh_cost(const struct run *run, const struct refresh_cost *cost,
                                double dispatch);

#endif
