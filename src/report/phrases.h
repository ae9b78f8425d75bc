/* Wording that the table and the plots share. */
#ifndef CX_REPORT_PHRASES_H
#define CX_REPORT_PHRASES_H

#include "model/result.h"

/* The libraries and devices that ran. */
const char *phrase_platform(const struct run *run);
/* "ratio of medians" */
const char *phrase_ratio_name(const struct run *run);
const char *phrase_statistic(enum statistic statistic);
const char *phrase_confidence(const struct run *run);

/* The settings in force, as KEY=VALUE words. A key that differs between points lists its values. */
const char *phrase_layer(const struct run *run, size_t layer);
/* Those from the field `first` up to the field `end` (NULL: the last) of settings_fields. */
const char *phrase_settings(const struct run *run, const char *first, const char *end);
const char *phrase_process(const struct run *run);
const char *phrase_method(const struct run *run);

#endif
