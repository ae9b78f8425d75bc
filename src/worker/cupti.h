/* NVIDIA's tracer of kernels. It is loaded at run time, so nothing of it is needed to build. */
#ifndef CX_WORKER_CUPTI_H
#define CX_WORKER_CUPTI_H

#include "timer/trace.h"

/* Starting it is CX_EUNSUPPORTED where it is absent or refused. Once it has started, every later
 * launch of the process is slower, even if it is turned off again. */
extern const struct tracer cupti_tracer;

/* The kinds of record that are asked for. Kernels are traced as concurrent, since the serial kind
 * read 1.4 us longer on an H200. */
enum { CUPTI_KIND_COPY = 1, CUPTI_KIND_MEMSET = 2, CUPTI_KIND_KERNEL = 10 };

/* The start that those records share in CUDA 12 and 13, whose newer forms only add members at the
 * end. tests/unit/kernels.c checks it against NVIDIA's header. */
struct cupti_record {
    uint32_t kind;
    uint32_t unused_flags[3];
    uint64_t start_ns, end_ns;
    uint64_t unused_geometry[9];
    const char *name; /* a kernel's only; the other records are shorter than this */
};

#endif
