#include "spec/starter.h"

#include <ctype.h>
#include <string.h>

#include "spec/expand.h"
#include "util/mem.h"
#include "util/text.h"

/* The size of the first stage of a ResNet, for a call that comes without its input. */
enum { DEFAULT_SIZE = 56 };
/* The channels, the filters and the kernel. */
enum { REQUIRED_PARAMETERS = 3 };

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

static const char *key_of(const char *parameter)
{
    static const struct fact renamed[] = {
        {"in_channels", "channels"}, {"out_channels", "filters"}, {"kernel_size", "kernel"}};

    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (text_equal(renamed[i].name, parameter))
            return renamed[i].value;
    return parameter;
}

static int refuse(struct error *err, const char *what)
{
    error_describe(err, (struct where){0}, "%s", what);
    return error_hinted(
        err, CX_EINPUT,
        "for example: convexp new 'nn.Conv2d(3, 64, kernel_size=7, stride=2)' 1x3x224x224");
}

/* "(7, 7)" gives 7x7, and so does "torch.Size([7, 7])". False unless there are only whole numbers.
 */
static bool read_sizes(const char *text, struct dims *sizes)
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

static int read_dtype(const char *word, struct facts *keys_given, struct error *err)
{
    const char *type = strrchr(word, '.') ? strrchr(word, '.') + 1 : word;

    if (text_find(WORDS("float16", "half", "bfloat16"), type) >= 0)
        facts_set(keys_given, "dtype", *type == 'b' ? "bf16" : "f16");
    else if (text_find(WORDS("float32", "float", "none"), type) < 0)
        return refuse(err, text_format("dtype is '%.40s', and only float32, float16 and bfloat16 "
                                       "can be timed",
                                       word));
    return CX_OK;
}

static int read_argument(const struct module *module, const char *text, size_t position,
                         struct facts *keys_given, struct error *err)
{
    const char *equals = strchr(text, '='),
               *value = equals ? text_trimmed(equals + 1, strlen(equals + 1)) : text;
    const char *name =
        equals ? text_trimmed(text, (size_t)(equals - text)) : parameter_at(module, position);
    const char *word = text_lower(value_unquote(value));
    struct dims sizes;

    if (text_find(module->parameters, name) < 0)
        return refuse(err,
                      text_format("a convolution has no parameter '%.40s'", name ? name : text));
    if (text_equal(name, "padding_mode") && !text_equal(word, "zeros"))
        return refuse(err, "only padding with zeros can be timed");
    if (text_equal(name, "dtype"))
        return read_dtype(word, keys_given, err);
    if (text_find(WORDS("padding_mode", "device"), name) >= 0)
        return CX_OK;
    if (text_equal(name, "bias") && text_find(WORDS("true", "false", "none"), word) >= 0)
        facts_set(keys_given, "bias", text_equal(word, "true") ? "yes" : "no");
    else if (text_equal(name, "padding") && text_find(WORDS("same", "valid"), word) >= 0)
        facts_set(keys_given, "padding", word);
    else if (!isalpha((unsigned char)*value) && read_sizes(value, &sizes))
        facts_set(keys_given, key_of(name), dims_text(&sizes));
    else
        return refuse(err,
                      text_format("%s is '%.40s', and must be given as a number", name, value));
    return CX_OK;
}

/* Finds the first module's name in the text, and returns what follows it; "" if there is none. */
static const char *find_module(const char *text, const struct module **module, int *rank)
{
    for (; *text; text++) {
        for (*module = modules; *module < modules + COUNT_OF(modules); ++*module) {
            const char *digit =
                text_starts_with(text, (*module)->name) ? text + strlen((*module)->name) : "";

            *rank = *digit - '0';
            if (*rank >= 1 && *rank <= SPATIAL_MAX && digit[1] == 'd')
                return digit + 2;
        }
    }
    return "";
}

static int read_call(const char *call, int *rank, struct facts *keys_given, struct error *err)
{
    const struct module *module = modules;
    const char *open = find_module(call, &module, rank);

    open += strspn(open, " ");
    const char *close = open;
    for (int depth = 0; *close && (depth += (*close == '(') - (*close == ')'));)
        close++;
    if (*open != '(' || *close != ')')
        return refuse(
            err,
            "expected a whole call of Conv1d, Conv2d or Conv3d, or of ConvTranspose1d, 2d or 3d");
    if (strstr(call, text_format("Lazy%s", module->name)))
        return refuse(err, "a lazy module does not say how many channels it takes; write the "
                           "ordinary one");
    if (*find_module(close, &(const struct module *){NULL}, &(int){0}))
        return refuse(err, "there are several layers here; give one, and add the others to its "
                           "file as [then] sections");
    if (module->transposed)
        facts_set(keys_given, "transposed", "yes");

    /* Lists become tuples and line ends spaces, which the splitter knows. */
    char *inside = mem_copy(open + 1, (size_t)(close - open), 1);
    inside[close - open - 1] = 0;
    for (char *at = inside; *at; at++)
        *at = (char)(*at == '[' ? '(' : *at == ']' ? ')' : isspace((unsigned char)*at) ? ' ' : *at);
    struct piece *pieces;
    size_t count = value_split(inside, (struct where){0}, ",", &pieces);
    int rc = CX_OK;
    for (size_t i = 0; rc == CX_OK && i < count; i++)
        rc = *pieces[i].text ? read_argument(module, pieces[i].text, i, keys_given, err) : CX_OK;
    free(pieces);
    free(inside);
    for (size_t i = 0; rc == CX_OK && i < REQUIRED_PARAMETERS; i++)
        rc = facts_get(keys_given, key_of(module->parameters[i]))
                 ? CX_OK
                 : refuse(err, text_format("the call lacks its %s", module->parameters[i]));
    return rc;
}

static int choose_input(const char *shape, int rank, const char *channels, struct dims *input,
                        struct error *err)
{
    *input = (struct dims){
        .count = rank + 2,
        .at = {1, strtoll(channels, NULL, 10), DEFAULT_SIZE, DEFAULT_SIZE, DEFAULT_SIZE}};
    if (!shape)
        return CX_OK;
    struct dims given;
    if (!read_sizes(shape, &given) || given.count < rank + 1 || given.count > rank + 2)
        return refuse(err,
                      text_format("the input of a %dD layer has %d sizes, and '%.60s' is not that",
                                  rank, rank + 2, shape));
    /* PyTorch takes an input without its batch too. */
    int lacking = rank + 2 - given.count;
    if (given.at[1 - lacking] != input->at[1])
        return refuse(err, text_format("the layer takes %s channels, but the input has %lld",
                                       channels, (long long)given.at[1 - lacking]));
    memcpy(input->at + lacking, given.at, (size_t)given.count * sizeof *given.at);
    return CX_OK;
}

static const char *compose(const struct dims *input, const struct facts *keys_given)
{
    struct buffer text = {0};

    buffer_printf(
        &text,
        "# Run it with: convexp FILE.exp    To find causes too: convexp explain FILE.exp\n"
        "# convexp check FILE.exp lists the points, and man convexp.exp has every key.\n"
        "title    = Is channels-last faster for this layer?\n\n# The layer. The input is batch x "
        "channels x sizes.\ninput    = %s\n",
        dims_text(input));
    for (const struct fact *key = keys_given->items; key < keys_given->items + keys_given->count;
         key++)
        if (!text_equal(key->name, "channels"))
            buffer_printf(&text, "%-8s = %s\n", key->name, key->value);
    buffer_printf(&text, "\n# A list or a range makes an axis. Each value is compared with the "
                         "first.\nlayout   = nchw, nhwc\n\n"
                         "# Other things to try:\n"
                         "# backend = onednn, torch     # the library alone against the framework\n"
                         "# flush   = none, all         # warm caches against cold\n"
                         "# threads = 1, all\n"
                         "# batch   = 1..64 factor 2\n\n"
                         "# It stops sooner once every ratio is known to 0.5%%.\nbudget   = 20s\n");
    return buffer_finish(&text);
}

static int check_text(const char *text, struct error *err)
{
    struct document document = {0};
    struct run run = {0};
    struct where ignored;
    int rc = document_parse(&document, "new", text, NULL, err);

    if (rc == CX_OK)
        rc = expand_document(&document, &(struct placement){0}, &run, &ignored, err);
    run_free(&run);
    document_free(&document);
    return rc == CX_OK ? CX_OK : refuse(err, text_intern(err->message));
}

int starter_text(const char *call, const char *shape, const char **text, struct error *err)
{
    struct facts keys_given = {0};
    struct dims input;
    int rank = 0, rc = read_call(call ? call : "Conv2d(32, 32, 3, padding=1, bias=False)", &rank,
                                 &keys_given, err);

    if (rc == CX_OK && !facts_get(&keys_given, "bias"))
        facts_set(&keys_given, "bias", "yes");
    if (rc == CX_OK)
        rc = choose_input(shape, rank, facts_get(&keys_given, "channels"), &input, err);
    if (rc == CX_OK)
        rc = check_text(*text = compose(&input, &keys_given), err);
    facts_free(&keys_given);
    return rc;
}
