/* Python is not parsed here. The text is searched for calls, NAME(...), of three kinds: a
 * convolution, a container that has convolutions inside, and a method that casts the layers before
 * it. Any other call is listed as left out. */
#include "experiment/pasted.h"

#include <ctype.h>
#include <glib.h>
#include <string.h>

#include "experiment/code.h"
#include "experiment/value.h"
#include "model/pytorch_names.h"
#include "util/mem.h"
#include "util/pattern.h"
#include "util/text.h"

/* Every call must give the channels, the filters and the kernel. */
enum { REQUIRED_PARAMETERS = 3 };
/* Far deeper than any model nests its modules. */
enum { DEPTH_MAX = 64 };

/* Where one NAME(...) stands in the text. */
struct call {
    const char *start, *open, *close;
    const char *name;
};

/* Only the end of a name must match, so that LazyConv2d and subclasses such as StdConv2d count. */
#define CONVOLUTION "Conv(Transpose)?[123]d(?!" NAME_LETTER ")"
/* A loop, or a list times a number, makes more layers than the text shows. */
#define REPETITION                                                                                 \
    "(?<!" NAME_LETTER ")(for(?!" NAME_LETTER ")|[0-9]" NAME_LETTER "* \\* \\[)|\\] *\\*"

/* The parameters of PyTorch's modules, in order. */
static const char *const CONV_PARAMETERS[] = {
    "in_channels", "out_channels", "kernel_size",  "stride", "padding", "dilation",
    "groups",      "bias",         "padding_mode", "device", "dtype",   NULL};
static const char *const TRANSPOSED_PARAMETERS[] = {
    "in_channels",    "out_channels", "kernel_size", "stride",   "padding",
    "output_padding", "groups",       "bias",        "dilation", "padding_mode",
    "device",         "dtype",        NULL};

int pasted_refuse(struct error *err, const char *what)
{
    error_describe(err, (struct where){0}, "%s", what);
    return error_hinted(
        err, CX_EINPUT,
        "for example: convexp new 'nn.Conv2d(3, 64, kernel_size=7, stride=2)' 1x3x224x224");
}

bool pasted_sizes(const char *text, struct dims *sizes)
{
    const char *open = strpbrk(text, "([");

    *sizes = (struct dims){0};
    for (text = open ? open : text; *(text += strspn(text, "()[], xX\t"));) {
        char *end;

        if (!isdigit((unsigned char)*text) || sizes->count == DIMS_MAX)
            return false;
        sizes->at[sizes->count++] = strtoll(text, &end, 10);
        text = end;
    }
    return sizes->count > 0;
}

/* `word` is in lower case. Python's None leaves `*dtype` as it is. */
static int read_dtype(const char *word, const char **dtype, struct error *err)
{
    const char *type = strrchr(word, '.') ? strrchr(word, '.') + 1 : word,
               *ours = pytorch_value_as_ours("dtype", type);

    if (!text_equal(ours, type))
        *dtype = ours;
    else if (!text_equal(type, "none"))
        return pasted_refuse(err, text_format("dtype is '%.40s', and only float32, float16 and "
                                              "bfloat16 can be timed",
                                              word));
    return CX_OK;
}

static int read_argument(const char *const *parameters, const char *text, size_t position,
                         struct pasted_layer *layer, struct error *err)
{
    const char *equals = strchr(text, '='),
               *value = equals ? text_trimmed(equals + 1, strlen(equals + 1)) : text;
    const char *name = equals ? text_trimmed(text, (size_t)(equals - text))
                              : parameters[MIN(position, g_strv_length((char **)parameters))];
    const char *word = text_lower(value_unquote(value));
    struct dims sizes;

    if (text_find(parameters, name) < 0)
        return pasted_refuse(
            err, text_format("a convolution has no parameter '%.40s'", name ? name : text));
    if (text_equal(name, "padding_mode") && !text_equal(word, "zeros"))
        return pasted_refuse(err, "only padding with zeros can be timed");
    if (text_equal(name, "dtype"))
        return read_dtype(word, &layer->dtype, err);
    if (text_find(WORDS("padding_mode", "device"), name) >= 0)
        return CX_OK;
    if (text_equal(name, "bias") && text_find(WORDS("true", "false", "none"), word) >= 0)
        facts_set(&layer->keys, "bias", text_equal(word, "true") ? "yes" : "no");
    else if (text_equal(name, "padding") && text_find(WORDS("same", "valid"), word) >= 0)
        facts_set(&layer->keys, "padding", word);
    else if (!isalpha((unsigned char)*value) && pasted_sizes(value, &sizes))
        facts_set(&layer->keys, pytorch_key_as_ours(name), dims_text(&sizes));
    else
        return pasted_refuse(
            err, text_format("%s is '%.40s', and must be given as a number", name, value));
    return CX_OK;
}

/* Turns lists into tuples and newlines into spaces, for value_split. The caller frees. */
static size_t split_arguments(const struct call *call, struct piece **pieces)
{
    g_autofree char *inside = g_strndup(call->open + 1, (size_t)(call->close - call->open - 1));

    for (char *at = inside; *at; at++)
        *at = (char)(*at == '[' ? '(' : *at == ']' ? ')' : isspace((unsigned char)*at) ? ' ' : *at);
    return value_split(inside, (struct where){0}, ",", pieces);
}

/* The first call between `at` and `end`. Its `close` is `end` if it is never closed. */
static bool find_call(const char *at, const char *end, struct call *call)
{
    for (size_t length; at < end; at += MAX(length, 1)) {
        length = code_name_length(at);
        const char *open = at + length + strspn(at + length, " "), *close = open;

        if (!length || isdigit((unsigned char)*at) || open >= end || *open != '(')
            continue;
        for (int depth = 0; close < end && (depth += (*close == '(') - (*close == ')'));)
            close++;
        *call = (struct call){at, open, close, text_slice(at, length)};
        return true;
    }
    return false;
}

static int read_layer(const struct call *call, struct pasted *pasted, struct error *err)
{
    if (pasted->count == LAYERS_MAX)
        return pasted_refuse(
            err, text_format("there are more layers than a chain's limit of %d", LAYERS_MAX));
    struct pasted_layer *layer = &pasted->layers[pasted->count++];
    size_t length = strlen(call->name);
    bool transposed = pattern_find("Transpose.d$", call->name, length);
    const char *const *parameters = transposed ? TRANSPOSED_PARAMETERS : CONV_PARAMETERS;
    g_autofree struct piece *pieces = NULL;
    size_t count = split_arguments(call, &pieces);
    bool is_lazy = text_starts_with(call->name, "Lazy");
    /* A lazy module is written without its channels, but printed with 0 for them. */
    size_t unwritten = is_lazy && !text_equal(pieces[0].text, "0");

    layer->rank = call->name[length - 2] - '0';
    layer->dtype = "f32";
    facts_set(&layer->keys, "transposed", transposed ? "yes" : NULL);
    for (size_t i = is_lazy && !unwritten; i < count; i++)
        if (*pieces[i].text)
            TRY(read_argument(parameters, pieces[i].text, i + unwritten, layer, err));
    for (size_t i = is_lazy; i < REQUIRED_PARAMETERS; i++)
        if (!facts_get(&layer->keys, pytorch_key_as_ours(parameters[i])))
            return pasted_refuse(err, text_format("the call lacks its %s", parameters[i]));
    facts_set(&layer->keys, "bias", facts_get(&layer->keys, "bias") ? NULL : "yes");
    return CX_OK;
}

/* True for torch.float16, but not for torch.device("cuda") or torch.channels_last. */
static bool names_type(const char *word)
{
    return pattern_find("^torch\\.(float|bfloat|half|double|complex|cfloat)", word, strlen(word));
}

static bool is_cast_or_move(const char *method)
{
    return text_find(WORDS("to", "type", "cuda", "cpu", "eval"), method) >= 0 ||
           names_type(text_format("torch.%s", method));
}

/* Casts the layers from `first` on, as .half() and .to(torch.half) do. */
static int read_method(const struct call *call, size_t first, struct pasted *pasted,
                       struct error *err)
{
    const char *type = names_type(text_format("torch.%s", call->name)) ? call->name : NULL;
    g_autofree struct piece *pieces = NULL;
    size_t count = split_arguments(call, &pieces);

    for (size_t i = 0; i < count && text_find(WORDS("to", "type"), call->name) >= 0; i++) {
        const char *value = pieces[i].text + strcspn(pieces[i].text, "=");

        value = *value ? value + strspn(value, "= ") : pieces[i].text;
        if (names_type(value))
            type = value;
        else
            names_add(&pasted->left_out, text_format(".%s(%.40s)", call->name, pieces[i].text));
    }
    if (!type && text_find(WORDS("to", "type", "eval"), call->name) < 0)
        names_add(&pasted->left_out, text_format(".%.40s()", call->name));
    for (size_t i = first; type && i < pasted->count; i++)
        TRY(read_dtype(type, &pasted->layers[i].dtype, err));
    return CX_OK;
}

/* print(model) writes equal modules once, as "3 x Block(...)". */
static long repeats_of(const struct call *call, const char *earliest)
{
    const char *number =
        pattern_find("(?<![0-9])[0-9]+(?= x \\z)", earliest, (size_t)(call->start - earliest));

    return number ? CLAMP(strtol(number, NULL, 10), 1, LAYERS_MAX + 1) : 1;
}

static int read_calls(const char *at, const char *end, int depth, struct pasted *pasted,
                      struct error *err)
{
    size_t receiver = 0; /* the first of the layers that the last call made */

    for (struct call call; find_call(at, end, &call); at = call.close + 1) {
        bool is_layer = pattern_find(CONVOLUTION, call.name, strlen(call.name));
        bool has_layers = pattern_find(CONVOLUTION, call.open, (size_t)(call.close - call.open));
        const char *before = text_trimmed(at, (size_t)(call.start - at));

        if (call.close == end && (is_layer || has_layers))
            return pasted_refuse(err, text_format("expected a whole call, but the bracket of %.40s "
                                                  "is never closed",
                                                  call.name));
        if (depth == DEPTH_MAX)
            return pasted_refuse(err, "the calls are nested too deeply");
        if (is_layer || has_layers) {
            receiver = pasted->count;
            for (long i = repeats_of(&call, at); i > 0; i--)
                TRY(has_layers ? read_calls(call.open + 1, call.close, depth + 1, pasted, err)
                               : read_layer(&call, pasted, err));
        } else if (text_equal(before, ".")) {
            TRY(read_method(&call, receiver, pasted, err));
        } else if (text_ends_with(before, ".") && is_cast_or_move(call.name)) {
            /* In model.half(), `model` is assumed to hold all the layers so far. */
            receiver = 0;
            TRY(read_method(&call, receiver, pasted, err));
        } else {
            receiver = pasted->count;
            names_add(&pasted->left_out, call.name);
        }
    }
    return CX_OK;
}

int pasted_read(const char *text, struct pasted *pasted, struct error *err)
{
    g_autofree char *code = g_strdup(text);

    for (char *hash = strchr(code, '#'); hash; hash = strchr(hash, '#'))
        memset(hash, ' ', strcspn(hash, "\n"));
    TRY(read_calls(code, code + strlen(code), 0, pasted, err));
    if (!pasted->count)
        return pasted_refuse(
            err,
            "expected a whole call of Conv1d, Conv2d or Conv3d, or of ConvTranspose1d, 2d or 3d");
    if (!pattern_find(REPETITION, code, strlen(code)))
        return CX_OK;
    error_describe(err, (struct where){0}, "this repeats layers, which only Python can count");
    return error_hinted(err, CX_EINPUT, "paste what print(model) shows, or use convexp layers");
}

void pasted_free(struct pasted *pasted)
{
    for (size_t i = 0; i < pasted->count; i++)
        facts_free(&pasted->layers[i].keys);
    names_free(&pasted->left_out);
}
