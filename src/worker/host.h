/* The host's memory, caches and cores, for a back end that computes on them. */
#ifndef CX_WORKER_HOST_H
#define CX_WORKER_HOST_H

#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

/* Fixes the allocator's thresholds, which glibc otherwise moves after a large block is freed. */
void host_steady_allocator(void);
/* For a library that allocates inside each call. Sets the thresholds that glibc would reach by
 * itself if it saw only blocks of `largest_bytes`. With `recycle`, freed memory is never
 * returned. */
void host_settle_allocator(size_t largest_bytes, bool recycle);
/* Returns free heap pages to the system, so that the next visit faults as this one did. */
void host_trim_allocator(void);

double host_free_bytes(void);
/* The total size of the data caches, at every level, of this process's first core. */
size_t host_cache_bytes(void);
/* Maps all of a buffer's pages in one call, which is faster than a fault for each. */
void host_prefault(void *buffer, size_t bytes);
/* Writes the lines back and drops them from every cache. */
int host_evict(const void *buffer, size_t bytes, struct error *err);
/* Reads one byte of each line. */
void host_sweep(const void *buffer, size_t bytes);

/* Physical cores that this process may use. */
int host_core_count(void);
/* Picks a CPU for each thread: one on each core from `first_cpu` on, and only then hyperthreads. */
void host_choose_cpus(int64_t first_cpu, int *cpus, int count);
/* These two act on the calling thread. */
bool host_pin(int cpu);
bool host_flush_subnormals(bool flush);

/* Moves the heap, later mappings and the stack by random amounts, as the kernel does for a new
 * program, and then calls `rest`. A forked process would otherwise have its parent's addresses. */
void host_shift_addresses(uint64_t seed, void (*rest)(void));

#endif
