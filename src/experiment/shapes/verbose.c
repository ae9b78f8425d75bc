/* What a program prints under ONEDNN_VERBOSE=1, among whatever else it prints. The library's older
 * names, DNNL and MKL-DNN, print nearly the same. */
#include <ctype.h>
#include <string.h>

#include "experiment/shapes/list.h"
#include "util/text.h"

/* One line that reports a primitive's execution, from its kind to the line's end. */
struct call {
    const char *start, *end;
    const char *kind; /* such as convolution or reorder */
    struct where where;
};

/* What the log contains that will not be in the list of layers. */
struct left_out {
    struct omission directions, primitives, unfinished;
    struct names kinds, types;
};

static const char *find(const char *from, const char *end, const char *text)
{
    return memmem(from, (size_t)(end - from), text, strlen(text));
}

static const char *field_at(const char *at)
{
    return text_slice(at, strcspn(at, ",\n"));
}

/* False for any other line. MKL-DNN 0.x names no engine before the kind. */
static bool find_call(const char *line, struct call *call)
{
    call->end = strchrnul(line, '\n');
    const char *at = find(line, call->end, "_verbose,");

    at = at ? find(at, call->end, ",exec,") : NULL;
    if (!at || find(line, at, ",graph"))
        return false;
    at += strlen(",exec,");
    if ((text_starts_with(at, "cpu") || text_starts_with(at, "gpu")) && find(at, call->end, ","))
        at = find(at, call->end, ",") + 1;
    call->start = at;
    call->kind = field_at(at);
    return true;
}

static bool is_layer(const struct call *call)
{
    return text_equal(call->kind, "convolution") || text_equal(call->kind, "deconvolution");
}

/* The word after a tensor's name, such as the f32 of src_f32 or src:f32, or "" if it is absent. */
static const char *tensor_word(const struct call *call, const char *name)
{
    const char *at = find(call->start, call->end, name);

    if (!at || at + strlen(name) == call->end)
        return "";
    at += strlen(name) + 1;
    return text_slice(at, strcspn(at, ":, \n"));
}

/* MKL-DNN 0.x writes fbia:x for a bias. Every version writes undef, or nothing, for none. */
static bool has_bias(const struct call *call)
{
    const char *word =
        *tensor_word(call, " bia") ? tensor_word(call, " bia") : tensor_word(call, " fbia");

    return *word && !text_equal(word, "undef");
}

/* The problem's description is the field before the time, and starts with mb or g. */
static int read_call(struct shape_list *list, const struct call *call, struct left_out *left_out)
{
    const char *end = call->end, *problem = find(call->start, end, ",mb"),
               *grouped = find(call->start, end, ",g"), *type = tensor_word(call, ",src");
    struct layer layer;
    const char *name;

    while (grouped && !isdigit((unsigned char)grouped[2]))
        grouped = find(grouped + 2, end, ",g");
    problem = problem ? problem : grouped;
    if (!problem || !find(problem + 1, end, ",")) {
        if (*end && end[1])
            return error_at(list->err, CX_EINPUT, call->where,
                            "this convolution's line has no problem description");
        /* A program that was killed leaves its last line unfinished. */
        omission_add(&left_out->unfinished, call->where.line);
        return CX_OK;
    }
    TRY(benchdnn_parse(field_at(problem + 1), text_equal(call->kind, "deconvolution"), call->where,
                       &layer, &name, list->err));
    layer.bias = has_bias(call);
    if (*type && !text_equal(type, "f32"))
        names_include(&left_out->types, type);
    return shape_list_add(list, &layer, NO_ORIGIN, "", 1, call->where);
}

/* A training step runs each layer three times, so only one direction's calls are counted. */
static const char *counted_direction(const char *text)
{
    struct call call;

    for (const char *const *direction = WORDS(",forward", ",backward_weights,"); *direction;
         direction++)
        for (const char *line = text; *line; line = text_next_line(line))
            if (find_call(line, &call) && is_layer(&call) && find(call.start, call.end, *direction))
                return *direction;
    return ",backward_data,";
}

static void note_left_out(struct shape_list *list, const struct left_out *left_out)
{
    shape_list_note(list, omission_text(left_out->directions,
                                        "a layer is counted in one direction only, and "
                                        "direction = training times its gradients too"));
    shape_list_note(list, omission_text(left_out->primitives,
                                        text_format("only convolutions are timed, not %.200s",
                                                    text_join(left_out->kinds.items, ", "))));
    shape_list_note(list, omission_text(left_out->unfinished, "it is cut short"));
    if (left_out->types.count)
        shape_list_note(list, text_format("layers ran in %.80s there, but are timed in the "
                                          "experiment's dtype",
                                          text_join(left_out->types.items, " and ")));
}

bool is_verbose_log(const char *text)
{
    /* This finds mkldnn_verbose and onednn_verbose. */
    return strstr(text, "dnn_verbose,") || strstr(text, "dnnl_verbose,");
}

int read_verbose_log(struct shape_list *list, const char *text)
{
    const char *direction = counted_direction(text);
    struct call call = {.where = {list->path, 1, 1}};
    struct left_out left_out = {0};
    int rc = CX_OK;

    for (; rc == CX_OK && *text; text = text_next_line(text), call.where.line++) {
        /* A reorder only converts a layer's tensor, so it is not reported as left out. */
        if (!find_call(text, &call) || text_equal(call.kind, "reorder"))
            continue;
        if (!is_layer(&call)) {
            omission_add(&left_out.primitives, call.where.line);
            names_include(&left_out.kinds, call.kind);
        } else if (find(call.start, call.end, direction) ||
                   !find(call.start, call.end, ",backward")) {
            rc = read_call(list, &call, &left_out);
        } else {
            omission_add(&left_out.directions, call.where.line);
        }
    }
    note_left_out(list, &left_out);
    names_free(&left_out.kinds);
    names_free(&left_out.types);
    return rc;
}
