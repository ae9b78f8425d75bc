#include "spec/starter.h"

#include <ctype.h>
#include <string.h>

#include "spec/expand.h"
#include "util/mem.h"
#include "util/text.h"

enum { DEFAULT_SIZE = 56 };

/* PyTorch's parameters, in their order, and the key that each becomes. */
static const struct fact parameters[] = {
    {"in_channels", "channels"},
    {"out_channels", "filters"},
    {"kernel_size", "kernel"},
    {"stride", "stride"},
    {"padding", "padding"},
    {"dilation", "dilation"},
    {"groups", "groups"},
    {"bias", "bias"},
    {"padding_mode", NULL},
    {"device", NULL},
    {"dtype", NULL},
};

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

static int read_argument(const char *text, size_t position, struct facts *keys_given,
                         struct error *err)
{
    const char *equals = strchr(text, '='),
               *value = equals ? text_trimmed(equals + 1, strlen(equals + 1)) : text;
    const char *name = equals ? text_trimmed(text, (size_t)(equals - text)) : NULL;
    struct dims sizes;

    for (position = name ? 0 : position;
         name && position < COUNT_OF(parameters) && !text_equal(parameters[position].name, name);)
        position++;
    if (position >= COUNT_OF(parameters))
        return refuse(err,
                      text_format("a convolution has no parameter '%.40s'", name ? name : text));
    const struct fact *parameter = &parameters[position];
    const char *word = text_lower(value_unquote(value));
    if (text_equal(parameter->name, "padding_mode") && !text_equal(word, "zeros"))
        return refuse(err, "only padding with zeros can be timed");
    if (text_equal(parameter->name, "dtype") && (strstr(word, "16") || strstr(word, "half")))
        facts_set(keys_given, "dtype", strstr(word, "bfloat") ? "bf16" : "f16");
    if (!parameter->value)
        return CX_OK;
    if (text_equal(parameter->name, "bias") &&
        (text_equal(word, "true") || text_equal(word, "false") || text_equal(word, "none")))
        facts_set(keys_given, "bias", text_equal(word, "true") ? "yes" : "no");
    else if (text_equal(parameter->name, "padding") &&
             (text_equal(word, "same") || text_equal(word, "valid")))
        facts_set(keys_given, "padding", word);
    else if (!isalpha((unsigned char)*value) && read_sizes(value, &sizes))
        facts_set(keys_given, parameter->value, dims_text(&sizes));
    else
        return refuse(err, text_format("%s is '%.40s', and must be given as a number",
                                       parameter->name, value));
    return CX_OK;
}

static int read_call(const char *call, int *rank, struct facts *keys_given, struct error *err)
{
    const char *name = call;

    while ((name = strstr(name, "Conv")) && !(name[4] >= '1' && name[4] <= '3' && name[5] == 'd'))
        name++;
    const char *open = name ? name + strlen("Conv2d") + strspn(name + strlen("Conv2d"), " ") : "",
               *close = open;
    for (int depth = 0; *close && (depth += (*close == '(') - (*close == ')'));)
        close++;
    if (!name || *open != '(' || *close != ')')
        return refuse(err, strstr(call, "ConvTranspose")
                               ? "a transposed convolution is an ordinary one with direction = "
                                 "backward_data; give that one"
                               : "expected a whole call of Conv1d, Conv2d or Conv3d");
    *rank = name[4] - '0';

    /* Lists become tuples and line ends spaces, which the splitter knows. */
    char *inside = mem_copy(open + 1, (size_t)(close - open), 1);
    inside[close - open - 1] = 0;
    for (char *at = inside; *at; at++)
        *at = (char)(*at == '[' ? '(' : *at == ']' ? ')' : isspace((unsigned char)*at) ? ' ' : *at);
    struct piece *pieces;
    size_t count = value_split(inside, (struct where){0}, ",", &pieces);
    int rc = CX_OK;
    for (size_t i = 0; rc == CX_OK && i < count; i++)
        rc = *pieces[i].text ? read_argument(pieces[i].text, i, keys_given, err) : CX_OK;
    free(pieces);
    free(inside);
    for (size_t i = 0; rc == CX_OK && i < 3; i++)
        rc = facts_get(keys_given, parameters[i].value)
                 ? CX_OK
                 : refuse(err, text_format("the call lacks its %s", parameters[i].name));
    return rc;
}

static int choose_input(const char *shape, int rank, const char *channels, struct dims *input,
                        struct error *err)
{
    *input = (struct dims){
        rank + 2, {1, strtoll(channels, NULL, 10), DEFAULT_SIZE, DEFAULT_SIZE, DEFAULT_SIZE}};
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
