#include "experiment/starter.h"

#include <string.h>

#include "experiment/expand.h"
#include "experiment/pasted.h"
#include "util/mem.h"
#include "util/pattern.h"
#include "util/text.h"
#include "util/units.h"

/* The size of the first stage of a ResNet, for a call that comes without its input. */
enum { DEFAULT_SIZE = 56 };

static int choose_input(const char *shape, const struct pasted_layer *layer, struct dims *input,
                        struct names *notes, struct error *err)
{
    const char *channels = facts_get(&layer->keys, "channels");
    int rank = layer->rank;
    struct dims given;

    /* A lazy module gets as many channels as it has filters, which suits any number of groups. */
    *input = (struct dims){
        .count = rank + 2,
        .at = {1, strtoll(channels ? channels : facts_get(&layer->keys, "filters"), NULL, 10),
               DEFAULT_SIZE, DEFAULT_SIZE, DEFAULT_SIZE}};
    if (!shape && !channels)
        names_add(notes, text_format("a lazy module takes its channels from its input, which is "
                                     "assumed to be %s; give the real shape after the call",
                                     dims_text(input)));
    if (!shape)
        return CX_OK;
    if (!pasted_sizes(shape, &given) || given.count < rank + 1 || given.count > rank + 2)
        return pasted_refuse(
            err, text_format("the input of a %dD layer has %d sizes, and '%.60s' is not that", rank,
                             rank + 2, shape));
    /* PyTorch takes an input without its batch too. */
    int lacking = rank + 2 - given.count;
    if (channels && given.at[1 - lacking] != input->at[1])
        return pasted_refuse(err, text_format("the layer takes %s channels, but the input has %lld",
                                              channels, (long long)given.at[1 - lacking]));
    memcpy(input->at + lacking, given.at, (size_t)given.count * sizeof *given.at);
    return CX_OK;
}

/* In a chain, each layer reads the output of the one before it. */
static int check_chain(const struct pasted *pasted, struct error *err)
{
    for (size_t i = 1; i < pasted->count; i++) {
        const struct pasted_layer *layer = &pasted->layers[i], *before = layer - 1;
        const char *channels = facts_get(&layer->keys, "channels"),
                   *filters = facts_get(&before->keys, "filters");
        const char *fault =
            layer->rank != before->rank
                ? text_format("it is %dD, and the one before it %dD", layer->rank, before->rank)
            : !text_equal(layer->dtype, before->dtype)
                ? text_format("it is in %s, and the one before it in %s", layer->dtype,
                              before->dtype)
            : channels && !text_equal(channels, filters)
                ? text_format("it takes %s channels, and the one before it gives %s", channels,
                              filters)
                : NULL;

        if (fault) {
            error_describe(err, (struct where){0}, "convolution %zu cannot be chained: %s", i + 1,
                           fault);
            return error_hinted(err, CX_EINPUT,
                                "give one layer or a plain sequence; for a whole model, convexp "
                                "layers MODEL.py lists each convolution with its true input");
        }
    }
    return CX_OK;
}

static void note_left_out(const struct pasted *pasted, struct names *notes)
{
    SCOPED(names) kinds = {0};

    for (size_t i = 0; i < pasted->left_out.count; i++)
        names_include(&kinds, pasted->left_out.items[i]);
    const char *list = text_join(kinds.items, ", ");
    if (kinds.count)
        names_add(notes,
                  text_format("only the convolutions are timed, which leaves out %s: %.400s",
                              units_count((double)pasted->left_out.count, "other call"), list));
    if (pattern_find("pool|sampl|interpolate|pad|shuffle", text_lower(list), strlen(list)))
        names_add(notes, "some of those change the sizes, so a layer after them gets another input "
                         "than in the model; convexp layers MODEL.py lists the true ones");
}

static void write_keys(struct buffer *text, const struct facts *keys)
{
    for (const struct fact *key = keys->items; key < keys->items + keys->count; key++)
        if (!text_equal(key->name, "channels"))
            buffer_printf(text, "%-8s = %s\n", key->name, key->value);
}

static const char *compose(const struct dims *input, const struct pasted *pasted,
                           const struct names *notes)
{
    struct buffer text = {0};
    bool is_chain = pasted->count > 1;

    buffer_printf(
        &text, "# Run it with: convexp FILE.exp    To find causes too: convexp explain FILE.exp\n"
               "# convexp check FILE.exp lists the points, and man convexp.exp has every key.\n");
    for (size_t i = 0; i < notes->count; i++)
        buffer_printf(&text, "# Note: %s.\n", text_printable(notes->items[i]));
    buffer_printf(&text,
                  "title    = Is channels-last faster for this %s?\n\n"
                  "# The %s. The input is batch x channels x sizes.\ninput    = %s\n",
                  is_chain ? "chain" : "layer", is_chain ? "first layer" : "layer",
                  dims_text(input));
    write_keys(&text, &pasted->layers[0].keys);
    if (!text_equal(pasted->layers[0].dtype, "f32"))
        buffer_printf(&text, "dtype    = %s\n", pasted->layers[0].dtype);
    buffer_printf(&text, "\n# A list or a range makes an axis. Each value is compared with the "
                         "first.\nlayout   = nchw, nhwc\n\n"
                         "# Other things to try:\n"
                         "# backend = onednn, torch     # the library alone against the framework\n"
                         "# flush   = none, all         # warm caches against cold\n"
                         "# threads = 1, all\n"
                         "# batch   = 1..64 factor 2\n\n"
                         "# It stops sooner once every ratio is known to 0.5%%.\nbudget   = 20s\n");
    if (is_chain)
        buffer_printf(
            &text,
            "\n# Each further layer, in the order given, reads the output of the one before it.");
    for (size_t i = 1; i < pasted->count; i++) {
        buffer_printf(&text, "\n[then]\n");
        write_keys(&text, &pasted->layers[i].keys);
    }
    return buffer_finish(&text);
}

static int check_text(const char *text, struct error *err)
{
    SCOPED(document) document = {0};
    SCOPED(run) run = {0};
    struct where ignored;

    TRY(document_parse(&document, "new", text, NULL, err));
    return expand_document(&document, &(struct placement){0}, &run, &ignored, err);
}

int starter_text(const char *call, const char *shape, const char **text, struct names *notes,
                 struct error *err)
{
    SCOPED(pasted) pasted = {0};
    struct dims input;

    TRY(pasted_read(call ? call : "Conv2d(32, 32, 3, padding=1, bias=False)", &pasted, err));
    TRY(check_chain(&pasted, err));
    TRY(choose_input(shape, pasted.layers, &input, notes, err));
    note_left_out(&pasted, notes);
    *text = compose(&input, &pasted, notes);
    return check_text(*text, err) == CX_OK ? CX_OK : pasted_refuse(err, text_intern(err->message));
}
