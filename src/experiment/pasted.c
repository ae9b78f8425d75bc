/* Python is not parsed here. The text is searched for calls, NAME(...), of three kinds: a
 * convolution, a container that has convolutions inside, and a method that casts the layers before
 * it. Any other call is listed as left out. */
#include "experiment/pasted.h"

#include <ctype.h>
#include <string.h>

#include "experiment/code.h"
#include "experiment/value.h"
#include "model/pytorch_names.h"
#include "util/mem.h"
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

/* A family of PyTorch's modules, with their parameters in order. */
struct module {
    const char *name; /* before 1d, 2d or 3d */
    bool transposed;
    const char *const *parameters;
};

static const struct module modules[] = {
    {.name = "Conv",
     .parameters = WORDS("in_channels", "out_channels", "kernel_size", "stride", "padding",
                         "dilation", "groups", "bias", "padding_mode", "device", "dtype")},
    {.name = "ConvTranspose",
     .transposed = true,
     .parameters =
         WORDS("in_channels", "out_channels", "kernel_size", "stride", "padding", "output_padding",
               "groups", "bias", "dilation", "padding_mode", "device", "dtype")},
};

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

static const char *parameter_at(const struct module *module, size_t position)
{
    const char *const *parameter = module->parameters;

    for (; *parameter && position; position--)
        parameter++;
    return *parameter;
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

static int read_argument(const struct module *module, const char *text, size_t position,
                         struct pasted_layer *layer, struct error *err)
{
    const char *equals = strchr(text, '='),
               *value = equals ? text_trimmed(equals + 1, strlen(equals + 1)) : text;
    const char *name =
        equals ? text_trimmed(text, (size_t)(equals - text)) : parameter_at(module, position);
    const char *word = text_lower(value_unquote(value));
    struct dims sizes;

    if (text_find(module->parameters, name) < 0)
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
    char *inside = mem_copy(call->open + 1, (size_t)(call->close - call->open), 1);

    inside[call->close - call->open - 1] = 0;
    for (char *at = inside; *at; at++)
        *at = (char)(*at == '[' ? '(' : *at == ']' ? ')' : isspace((unsigned char)*at) ? ' ' : *at);
    size_t count = value_split(inside, (struct where){0}, ",", pieces);
    free(inside);
    return count;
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

/* Matches the name's end, so that LazyConv2d and subclasses such as StdConv2d count. May be
 * NULL. */
static const struct module *module_of(const char *name, int *rank)
{
    for (const struct module *module = modules; module < modules + COUNT_OF(modules); module++)
        for (*rank = 1; *rank <= SPATIAL_MAX; ++*rank)
            if (text_ends_with(name, text_format("%s%dd", module->name, *rank)))
                return module;
    return NULL;
}

static bool is_container(const struct call *outer)
{
    for (const char *at = outer->open; at < outer->close; at += MAX(code_name_length(at), 1))
        if (module_of(text_slice(at, code_name_length(at)), &(int){0}))
            return true;
    return false;
}

static int read_layer(const struct call *call, struct pasted *pasted, struct error *err)
{
    if (pasted->count == LAYERS_MAX)
        return pasted_refuse(
            err, text_format("there are more layers than a chain's limit of %d", LAYERS_MAX));
    struct pasted_layer *layer = &pasted->layers[pasted->count++];
    const struct module *module = module_of(call->name, &layer->rank);
    struct piece *pieces;
    size_t count = split_arguments(call, &pieces);
    bool is_lazy = text_starts_with(call->name, "Lazy");
    /* A lazy module is written without its channels, but printed with 0 for them. */
    size_t unwritten = is_lazy && !text_equal(pieces[0].text, "0");
    int rc = CX_OK;

    layer->dtype = "f32";
    facts_set(&layer->keys, "transposed", module->transposed ? "yes" : NULL);
    for (size_t i = is_lazy && !unwritten; rc == CX_OK && i < count; i++)
        if (*pieces[i].text)
            rc = read_argument(module, pieces[i].text, i + unwritten, layer, err);
    free(pieces);
    for (size_t i = is_lazy; rc == CX_OK && i < REQUIRED_PARAMETERS; i++)
        if (!facts_get(&layer->keys, pytorch_key_as_ours(module->parameters[i])))
            rc = pasted_refuse(err, text_format("the call lacks its %s", module->parameters[i]));
    facts_set(&layer->keys, "bias", facts_get(&layer->keys, "bias") ? NULL : "yes");
    return rc;
}

/* True for torch.float16, but not for torch.device("cuda") or torch.channels_last. */
static bool names_type(const char *word)
{
    for (const char *const *start = WORDS("float", "bfloat", "half", "double", "complex", "cfloat");
         *start; start++)
        if (text_starts_with(word, text_format("torch.%s", *start)))
            return true;
    return false;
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
    struct piece *pieces;
    size_t count = split_arguments(call, &pieces);

    for (size_t i = 0; i < count && text_find(WORDS("to", "type"), call->name) >= 0; i++) {
        const char *value = pieces[i].text + strcspn(pieces[i].text, "=");

        value = *value ? value + strspn(value, "= ") : pieces[i].text;
        if (names_type(value))
            type = value;
        else
            names_add(&pasted->left_out, text_format(".%s(%.40s)", call->name, pieces[i].text));
    }
    free(pieces);
    if (!type && text_find(WORDS("to", "type", "eval"), call->name) < 0)
        names_add(&pasted->left_out, text_format(".%.40s()", call->name));
    for (size_t i = first; type && i < pasted->count; i++)
        TRY(read_dtype(type, &pasted->layers[i].dtype, err));
    return CX_OK;
}

/* print(model) writes equal modules once, as "3 x Block(...)". */
static long repeats_of(const struct call *call, const char *earliest)
{
    const char *at = call->start;

    if (at - earliest < (ptrdiff_t)strlen("1 x ") || strncmp(at - 3, " x ", 3) != 0)
        return 1;
    for (at -= 3; at > earliest && isdigit((unsigned char)at[-1]);)
        at--;
    return CLAMP(strtol(at, NULL, 10), 1, LAYERS_MAX + 1);
}

static int read_calls(const char *at, const char *end, int depth, struct pasted *pasted,
                      struct error *err)
{
    size_t receiver = 0; /* the first of the layers that the last call made */

    for (struct call call; find_call(at, end, &call); at = call.close + 1) {
        bool is_layer = module_of(call.name, &(int){0}), has_layers = is_container(&call);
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

/* A loop, or a list times a number, makes more layers than the text shows. */
static bool repeats_layers(const char *code)
{
    for (const char *at = code; *at; at += MAX(code_name_length(at), 1))
        if ((code_name_length(at) == strlen("for") && text_starts_with(at, "for")) ||
            (*at == ']' && at[1 + strspn(at + 1, " ")] == '*') ||
            (isdigit((unsigned char)*at) && text_starts_with(at + code_name_length(at), " * [")))
            return true;
    return false;
}

int pasted_read(const char *text, struct pasted *pasted, struct error *err)
{
    char *code = mem_copy(text, strlen(text) + 1, 1);

    for (char *hash = strchr(code, '#'); hash; hash = strchr(hash, '#'))
        memset(hash, ' ', strcspn(hash, "\n"));
    int rc = read_calls(code, code + strlen(code), 0, pasted, err);
    bool repeats = repeats_layers(code);
    free(code);
    if (rc == CX_OK && pasted->count && repeats) {
        error_describe(err, (struct where){0}, "this repeats layers, which only Python can count");
        return error_hinted(err, CX_EINPUT, "paste what print(model) shows, or use convexp layers");
    }
    if (rc == CX_OK && !pasted->count)
        return pasted_refuse(
            err,
            "expected a whole call of Conv1d, Conv2d or Conv3d, or of ConvTranspose1d, 2d or 3d");
    return rc;
}

void pasted_free(struct pasted *pasted)
{
    for (size_t i = 0; i < pasted->count; i++)
        facts_free(&pasted->layers[i].keys);
    names_free(&pasted->left_out);
}
