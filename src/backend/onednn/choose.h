/* Describes a layer to oneDNN and picks among the implementations that it offers. */
#ifndef CX_ONEDNN_CHOOSE_H
#define CX_ONEDNN_CHOOSE_H

#include "backend/onednn/compat.h"

/* One of a layer's tensors in a plain layout, or with LAYOUT_ANY in whichever the library likes. */
int choose_format(struct format *format, const struct settings *settings, size_t layer,
                  enum role role, enum layout layout, struct error *err);

/* The layer's named implementation, or else the first within `workspace_limit`. The caller
 * destroys `*chosen`. */
int choose_implementation(dnnl_engine_t engine, const struct settings *settings,
                          const struct pass *pass, dnnl_primitive_desc_t *chosen, const char **name,
                          struct error *err);
int choose_list(dnnl_engine_t engine, const struct settings *settings, const struct pass *pass,
                struct names *names, struct error *err);

size_t choose_scratch_bytes(const_dnnl_primitive_desc_t primitive);

#endif
