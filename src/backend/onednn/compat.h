/* Hides how oneDNN 2 and 3 differ in their descriptors and in listing implementations. */
#ifndef CX_ONEDNN_COMPAT_H
#define CX_ONEDNN_COMPAT_H

#include <dnnl.h>

#include "worker/problem.h"

/* A memory descriptor that its holder owns; {0} is none. */
struct format {
#if DNNL_VERSION_MAJOR >= 3
    dnnl_memory_desc_t desc;
#else
    dnnl_memory_desc_t *desc;
#endif
};

/* With NULL strides the library chooses the layout. */
dnnl_status_t format_create(struct format *format, int rank, const dnnl_dims_t sizes,
                            dnnl_data_type_t type, const dnnl_dims_t strides);
/* The layout that a primitive wants for one of its arguments. */
dnnl_status_t format_query(struct format *format, const_dnnl_primitive_desc_t primitive,
                           int argument);
void format_destroy(struct format *format);

/* The implementations of one convolution, best first. */
struct candidates {
#if DNNL_VERSION_MAJOR < 3
    dnnl_convolution_desc_t convolution;
    dnnl_primitive_desc_iterator_t iterator;
#endif
    dnnl_primitive_desc_t current; /* NULL once they have run out */
};

/* A backward pass needs the forward descriptor as its `hint`. The caller closes, even on
 * failure. */
dnnl_status_t candidates_open(struct candidates *candidates, dnnl_engine_t engine,
                              const struct layer *layer, dnnl_prop_kind_t kind,
                              const struct format formats[ROLE_COUNT],
                              const_dnnl_primitive_attr_t attributes,
                              const_dnnl_primitive_desc_t hint);
void candidates_next(struct candidates *candidates);
void candidates_close(struct candidates *candidates);

/* "2.6.3" */
const char *onednn_version(void);
const char *onednn_kernel_name(const_dnnl_primitive_desc_t primitive);

/* CX_OK for success; otherwise names the step and the library's status. */
int onednn_check(dnnl_status_t status, const char *step, struct error *err);
#define DNNL_TRY(call, step) TRY(onednn_check(call, step, err))

#endif
