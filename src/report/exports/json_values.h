/* Converts values to JSON. An unknown value becomes null. */
#ifndef CX_REPORT_EXPORTS_JSON_VALUES_H
#define CX_REPORT_EXPORTS_JSON_VALUES_H

#include <jansson.h>

#include "run/run.h"

enum { JSON_FORMAT = 1 };

json_t *json_of_number(double value);
json_t *json_of_count(double value);
json_t *json_of_string(const char *text);
json_t *json_of_estimate(struct estimate estimate);
/* Leaves out the axis at `except` (-1 for none). */
json_t *json_of_axes(const struct run *run, size_t point, int except);

/* These consume the value. */
void json_put(json_t *object, const char *name, json_t *value);
void json_print(FILE *out, json_t *root);
/* Adds an empty list, and returns it. */
json_t *json_put_list(json_t *root, const char *name);
/* Whether json_print has written a document to standard output. */
bool json_was_printed(void);

#endif
