#include "backend/onednn/choose.h"

#include "model/algorithm.h"
#include "util/text.h"
#include "util/units.h"

static const dnnl_data_type_t data_types[] = {
    [DTYPE_F32] = dnnl_f32, [DTYPE_F16] = dnnl_f16, [DTYPE_BF16] = dnnl_bf16};

/* oneDNN gives grouped weights a leading dimension of their own. It also wants a transposed layer's
 * filters before its channels, so those two change places, and keep their strides. */
int choose_format(struct format *format, const struct settings *settings, size_t layer,
                  enum role role, enum layout layout, struct error *err)
{
    const struct layer *geometry = &settings->layers[layer];
    struct dims shape = layer_shape(geometry, role);
    struct dims pitches = dims_strides(&shape, layout == LAYOUT_NHWC);
    bool exchanged = role == ROLE_WEIGHTS && geometry->transposed;
    dnnl_dims_t sizes = {0}, strides = {0};
    int rank = 0;

    if (role == ROLE_WEIGHTS && geometry->groups > 1) {
        shape.at[0] /= geometry->groups;
        sizes[rank] = geometry->groups;
        strides[rank++] = shape.at[0] * pitches.at[0];
    }
    for (int i = 0; i < shape.count; i++, rank++) {
        int from = exchanged && i < 2 ? 1 - i : i;

        sizes[rank] = shape.at[from];
        strides[rank] = pitches.at[from];
    }
    return onednn_check(format_create(format, rank, sizes, data_types[settings->dtype],
                                      layout == LAYOUT_ANY ? NULL : strides),
                        "describe a tensor", err);
}

size_t choose_scratch_bytes(const_dnnl_primitive_desc_t primitive)
{
    return dnnl_memory_desc_get_size(
        dnnl_primitive_desc_query_md(primitive, dnnl_query_scratchpad_md, 0));
}

struct search {
    struct format formats[ROLE_COUNT];
    dnnl_primitive_attr_t attributes;
    struct candidates forward;
    struct candidates candidates;
    struct names seen;
};

static int set_attributes(dnnl_primitive_attr_t attributes, const struct settings *settings,
                          struct error *err)
{
    /* Our own scratch buffer, so that the library allocates nothing while it is timed. */
    DNNL_TRY(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user),
             "use a caller's scratchpad");
#if DNNL_VERSION_MAJOR >= 3
    DNNL_TRY(dnnl_primitive_attr_set_fpmath_mode(
                 attributes, settings->tf32 ? dnnl_fpmath_mode_tf32 : dnnl_fpmath_mode_strict),
             "set the precision");
#endif
#if DNNL_VERSION_MAJOR * 100 + DNNL_VERSION_MINOR >= 304
    DNNL_TRY(dnnl_primitive_attr_set_deterministic(attributes, settings->deterministic),
             "be deterministic");
#endif
    /* Older versions have no TF32, and are deterministic on a CPU for a fixed thread count. */
    (void)settings;
    return CX_OK;
}

static dnnl_prop_kind_t propagation_of(const struct settings *settings, const struct pass *pass)
{
    if (pass->direction == DIRECTION_FORWARD)
        return settings->direction == DIRECTION_TRAINING ? dnnl_forward_training
                                                         : dnnl_forward_inference;
    return pass->direction == DIRECTION_BACKWARD_DATA ? dnnl_backward_data : dnnl_backward_weights;
}

/* oneDNN is given output padding as a negative padding, and accepts less than a stride of that. */
static int check_output_padding(const struct layer *layer, struct error *err)
{
    for (int i = 0; i < layer->kernel.count; i++)
        if (layer->output_padding.at[i] >= layer->stride.at[i] + layer->padding_end.at[i])
            return error_set(
                err, CX_EUNSUPPORTED,
                "oneDNN needs an output_padding smaller than the stride plus the padding");
    return CX_OK;
}

static int search_open(struct search *search, dnnl_engine_t engine, const struct settings *settings,
                       const struct pass *pass, struct error *err)
{
    const enum layout layouts[ROLE_COUNT] = {[ROLE_INPUT] = settings->layout,
                                             [ROLE_WEIGHTS] = LAYOUT_ANY,
                                             [ROLE_BIAS] = LAYOUT_NCHW,
                                             [ROLE_OUTPUT] = settings->layout};
    const struct layer *geometry = &settings->layers[pass->layer];
    dnnl_status_t status = dnnl_success;

    TRY(check_output_padding(geometry, err));
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (role != ROLE_BIAS || geometry->bias)
            TRY(choose_format(&search->formats[role], settings, pass->layer, role, layouts[role],
                              err));
    DNNL_TRY(dnnl_primitive_attr_create(&search->attributes), "create attributes");
    TRY(set_attributes(search->attributes, settings, err));
    if (pass->direction != DIRECTION_FORWARD)
        status = candidates_open(&search->forward, engine, geometry, dnnl_forward_training,
                                 search->formats, search->attributes, NULL);
    if (status == dnnl_success)
        status =
            candidates_open(&search->candidates, engine, geometry, propagation_of(settings, pass),
                            search->formats, search->attributes, search->forward.current);
    if (status == dnnl_unimplemented)
        return error_set(
            err, CX_EUNSUPPORTED,
            "oneDNN has no implementation of this layer in %s on this processor with isa = %s",
            field_text(field_find(key_fields(HOME_SETTINGS), "dtype"), settings),
            settings->process.isa);
    return onednn_check(status, "describe the convolution", err);
}

static void search_close(struct search *search)
{
    candidates_close(&search->candidates);
    candidates_close(&search->forward);
    if (search->attributes)
        dnnl_primitive_attr_destroy(search->attributes);
    for (enum role role = 0; role < ROLE_COUNT; role++)
        format_destroy(&search->formats[role]);
    names_free(&search->seen);
}

/* Implementations may share a name, so the second one is called NAME@2. */
static const char *name_current(struct search *search)
{
    const char *base = onednn_kernel_name(search->candidates.current), *name = base;

    for (int ordinal = 2; text_find(search->seen.items, name) >= 0; ordinal++)
        name = text_format("%s@%d", base, ordinal);
    names_add(&search->seen, name);
    return name;
}

static bool current_fits(const struct search *search, const struct settings *settings)
{
    return choose_scratch_bytes(search->candidates.current) <= (size_t)settings->workspace_limit;
}

int choose_implementation(dnnl_engine_t engine, const struct settings *settings,
                          const struct pass *pass, dnnl_primitive_desc_t *chosen, const char **name,
                          struct error *err)
{
    const char *wanted =
        algorithm_of_pass(settings->layers[pass->layer].algorithm, pass->direction);
    struct search search = {0};
    bool too_large = false;
    int rc = search_open(&search, engine, settings, pass, err);

    for (; rc == CX_OK && search.candidates.current; candidates_next(&search.candidates)) {
        *name = name_current(&search);
        if (wanted && text_lower(wanted) != text_lower(*name))
            continue;
        if (current_fits(&search, settings))
            break;
        too_large = true;
    }
    if (rc == CX_OK && search.candidates.current)
        rc = onednn_check(dnnl_primitive_desc_clone(chosen, search.candidates.current),
                          "copy a plan", err);
    else if (rc == CX_OK && too_large)
        rc = error_set(err, CX_EUNSUPPORTED, "%s needs more than the workspace_limit of %s",
                       wanted ? wanted : "every implementation",
                       units_bytes((double)settings->workspace_limit));
    else if (rc == CX_OK)
        rc = error_set(err, CX_EUNSUPPORTED, "oneDNN has no '%s' for this layer (it offers: %s)",
                       wanted ? wanted : "implementation", text_join(search.seen.items, ", "));
    search_close(&search);
    return rc;
}

int choose_list(dnnl_engine_t engine, const struct settings *settings, const struct pass *pass,
                struct names *names, struct error *err)
{
    struct search search = {0};
    int rc = search_open(&search, engine, settings, pass, err);

    for (; rc == CX_OK && search.candidates.current; candidates_next(&search.candidates)) {
        const char *name = name_current(&search);

        if (current_fits(&search, settings))
            names_add(names, name);
    }
    search_close(&search);
    return rc;
}
