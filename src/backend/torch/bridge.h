/* The C workers' code that the PyTorch worker calls through ctypes, so that all workers agree on
 * it: checking a request, the data, the reference, and the host's caches and cores. Nothing here
 * runs inside a timed interval. An error's text is in bridge_reason. */
#ifndef CX_BACKEND_TORCH_BRIDGE_H
#define CX_BACKEND_TORCH_BRIDGE_H

#include "worker/generate.h"

const char *bridge_reason(void);

/* As offers_add. A visit that asks for anything else is refused. */
void bridge_offer(const char *keys, const char *values);
/* The `offers` of the reply to `hello`, as JSON. */
const char *bridge_offers(void);

/* These two take a request's line. A visit or a list of algorithms is refused if its tensors need
 * more than `free_bytes`. */
int bridge_hello(const char *line);
int bridge_begin(const char *line, int on_gpu, double free_bytes);
/* What those two have read, as JSON with every default filled in and every `auto` resolved: the
 * process, and an object of the `settings`, `layers`, `tensors` and `visit`. */
const char *bridge_process(void);
const char *bridge_request(void);
/* A joint visit starts with bridge_read_turns, on the whole request's line. Each point is then
 * selected and begun, and bridge_check_joint checks that they can take turns. The other functions
 * act on the point that was selected last. */
int bridge_read_turns(const char *line);
void bridge_select(size_t number);
int bridge_check_joint(size_t count, double free_bytes);
void bridge_end(void);
int bridge_check_memory(double bytes, double free_bytes);

/* Writes a tensor's elements in logical order and in the visit's type. */
void bridge_fill(size_t tensor, uint64_t generation, void *to);
/* False where the values come from a file. */
int bridge_recipe(size_t tensor, uint64_t generation, struct recipe *recipe);
/* Writes those elements of a tensor as float32, or without `indexes` all of them, in logical order.
 * It returns 0 if it could not. */
typedef int bridge_copier(size_t tensor, const uint64_t *indexes, size_t count, float *values);
int bridge_verify(bridge_copier *copy);
int bridge_evict(const void *buffer, size_t bytes);

/* The steps of timer/trace.h, with CUPTI. Once it is settled, the result is a JSON object of the
 * samples' `intervals_ns` and the `kernels`. The last window is not a sample. */
int bridge_trace_start(void);
void bridge_trace_open_window(int64_t operations);
void bridge_trace_close_window(void);
int bridge_trace_settle(void);
const char *bridge_trace_result(void);

/* As sketch_add, for SKETCH_SUMS sums. */
size_t bridge_sketch_size(void);
void bridge_sketch(double *sums, const double *values, size_t count, uint64_t first);

const char *bridge_busy_hint(void);
/* As nvml_open. */
const char *bridge_watch_gpu(const char *pci_bus_id);
void bridge_observe(void);
/* A JSON object of the visit's figures, with those that the check and the GPU's sensors gave. */
const char *bridge_figures(void);

#endif
