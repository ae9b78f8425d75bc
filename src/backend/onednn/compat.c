#include "backend/onednn/compat.h"

#include <dnnl_debug.h>

#include "util/mem.h"
#include "util/text.h"

struct window {
    dnnl_dims_t stride, gaps, before, after;
};

static struct window window_of(const struct layer *layer)
{
    struct window window = {0};

    for (int i = 0; i < layer->kernel.count; i++) {
        window.stride[i] = layer->stride.at[i];
        window.gaps[i] = layer->dilation.at[i] - 1; /* oneDNN counts dilation from 0 */
        window.before[i] = layer->padding.at[i];
        /* oneDNN has no output padding, but a negative padding has the same effect. */
        window.after[i] = layer->padding_end.at[i] - layer->output_padding.at[i];
    }
    return window;
}

/* oneDNN calls a transposed convolution a deconvolution. Its functions are those of a convolution,
 * with the same parameters. */
#define EITHER_KIND(layer, prefix, suffix)                                                         \
    ((layer)->transposed ? prefix##deconvolution##suffix : prefix##convolution##suffix)

#if DNNL_VERSION_MAJOR >= 3

dnnl_status_t format_create(struct format *format, int rank, const dnnl_dims_t sizes,
                            dnnl_data_type_t type, const dnnl_dims_t strides)
{
    return strides ? dnnl_memory_desc_create_with_strides(&format->desc, rank, sizes, type, strides)
                   : dnnl_memory_desc_create_with_tag(&format->desc, rank, sizes, type,
                                                      dnnl_format_tag_any);
}

dnnl_status_t format_query(struct format *format, const_dnnl_primitive_desc_t primitive,
                           int argument)
{
    return dnnl_memory_desc_clone(
        &format->desc, dnnl_primitive_desc_query_md(primitive, dnnl_query_exec_arg_md, argument));
}

void format_destroy(struct format *format)
{
    if (format->desc)
        dnnl_memory_desc_destroy(format->desc);
    format->desc = NULL;
}

dnnl_status_t candidates_open(struct candidates *candidates, dnnl_engine_t engine,
                              const struct layer *layer, dnnl_prop_kind_t kind,
                              const struct format formats[ROLE_COUNT],
                              const_dnnl_primitive_attr_t attributes,
                              const_dnnl_primitive_desc_t hint)
{
    const_dnnl_memory_desc_t input = formats[ROLE_INPUT].desc, weights = formats[ROLE_WEIGHTS].desc,
                             bias = formats[ROLE_BIAS].desc, output = formats[ROLE_OUTPUT].desc;
    dnnl_alg_kind_t direct = EITHER_KIND(layer, dnnl_, _direct);
    struct window w = window_of(layer);

    candidates->current = NULL;
    if (kind == dnnl_backward_data)
        return EITHER_KIND(layer, dnnl_, _backward_data_primitive_desc_create)(
            &candidates->current, engine, direct, input, weights, output, w.stride, w.gaps,
            w.before, w.after, hint, attributes);
    if (kind == dnnl_backward_weights)
        return EITHER_KIND(layer, dnnl_, _backward_weights_primitive_desc_create)(
            &candidates->current, engine, direct, input, weights, bias, output, w.stride, w.gaps,
            w.before, w.after, hint, attributes);
    return EITHER_KIND(layer, dnnl_, _forward_primitive_desc_create)(
        &candidates->current, engine, kind, direct, input, weights, bias, output, w.stride, w.gaps,
        w.before, w.after, attributes);
}

void candidates_next(struct candidates *candidates)
{
    if (dnnl_primitive_desc_next_impl(candidates->current) != dnnl_success)
        candidates_close(candidates);
}

void candidates_close(struct candidates *candidates)
{
    if (candidates->current)
        dnnl_primitive_desc_destroy(candidates->current);
    candidates->current = NULL;
}

#else

dnnl_status_t format_create(struct format *format, int rank, const dnnl_dims_t sizes,
                            dnnl_data_type_t type, const dnnl_dims_t strides)
{
    format->desc = NEW(dnnl_memory_desc_t, 1);
    return strides
               ? dnnl_memory_desc_init_by_strides(format->desc, rank, sizes, type, strides)
               : dnnl_memory_desc_init_by_tag(format->desc, rank, sizes, type, dnnl_format_tag_any);
}

dnnl_status_t format_query(struct format *format, const_dnnl_primitive_desc_t primitive,
                           int argument)
{
    const dnnl_memory_desc_t *desc =
        dnnl_primitive_desc_query_md(primitive, dnnl_query_exec_arg_md, argument);

    format->desc = desc ? mem_copy(desc, 1, sizeof *desc) : NULL;
    return desc ? dnnl_success : dnnl_invalid_arguments;
}

void format_destroy(struct format *format)
{
    free(format->desc);
    format->desc = NULL;
}

dnnl_status_t candidates_open(struct candidates *candidates, dnnl_engine_t engine,
                              const struct layer *layer, dnnl_prop_kind_t kind,
                              const struct format formats[ROLE_COUNT],
                              const_dnnl_primitive_attr_t attributes,
                              const_dnnl_primitive_desc_t hint)
{
    const dnnl_memory_desc_t *input = formats[ROLE_INPUT].desc,
                             *weights = formats[ROLE_WEIGHTS].desc, *bias = formats[ROLE_BIAS].desc,
                             *output = formats[ROLE_OUTPUT].desc;
    dnnl_convolution_desc_t *desc = &candidates->convolution;
    dnnl_alg_kind_t direct = EITHER_KIND(layer, dnnl_, _direct);
    struct window w = window_of(layer);
    dnnl_status_t status;

    *candidates = (struct candidates){0};
    if (kind == dnnl_backward_data)
        status = EITHER_KIND(layer, dnnl_dilated_, _backward_data_desc_init)(
            desc, direct, input, weights, output, w.stride, w.gaps, w.before, w.after);
    else if (kind == dnnl_backward_weights)
        status = EITHER_KIND(layer, dnnl_dilated_, _backward_weights_desc_init)(
            desc, direct, input, weights, bias, output, w.stride, w.gaps, w.before, w.after);
    else
        status = EITHER_KIND(layer, dnnl_dilated_, _forward_desc_init)(
            desc, kind, direct, input, weights, bias, output, w.stride, w.gaps, w.before, w.after);
    if (status == dnnl_success)
        status = dnnl_primitive_desc_iterator_create(&candidates->iterator, desc, attributes,
                                                     engine, hint);
    if (status == dnnl_success)
        candidates->current = dnnl_primitive_desc_iterator_fetch(candidates->iterator);
    return status;
}

void candidates_next(struct candidates *candidates)
{
    dnnl_primitive_desc_destroy(candidates->current);
    candidates->current = dnnl_primitive_desc_iterator_next(candidates->iterator) == dnnl_success
                              ? dnnl_primitive_desc_iterator_fetch(candidates->iterator)
                              : NULL;
}

void candidates_close(struct candidates *candidates)
{
    if (candidates->current)
        dnnl_primitive_desc_destroy(candidates->current);
    if (candidates->iterator)
        dnnl_primitive_desc_iterator_destroy(candidates->iterator);
    candidates->current = NULL;
    candidates->iterator = NULL;
}

#endif

const char *onednn_version(void)
{
    return text_format("%d.%d.%d", dnnl_version()->major, dnnl_version()->minor,
                       dnnl_version()->patch);
}

const char *onednn_kernel_name(const_dnnl_primitive_desc_t primitive)
{
    const char *name = "unnamed";

    dnnl_primitive_desc_query(primitive, dnnl_query_impl_info_str, 0, &name);
    return text_intern(name);
}

int onednn_check(dnnl_status_t status, const char *step, struct error *err)
{
    if (status == dnnl_success)
        return CX_OK;
    return error_set(err, status == dnnl_unimplemented ? CX_EUNSUPPORTED : CX_EFAIL,
                     "oneDNN could not %s: %s", step, dnnl_status2str(status));
}
