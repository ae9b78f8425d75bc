/* benchdnn's problem descriptions, such as mb50ic64ih56oc64oh56kh3ph1n"res2a_branch2b*3". */
#include <ctype.h>
#include <string.h>

#include "experiment/shapes/list.h"
#include "util/mem.h"
#include "util/text.h"

enum { ABSENT = -1 };
/* A size's key is a letter for what it is, and then one for its axis. */
enum size { IN, OUT, KERNEL, STRIDE, DILATION, PADDING, SIZE_COUNT };
static const char SIZE_LETTERS[] = "ioksdp", AXIS_LETTERS[] = "dhw";
static const char *const whole_keys[] = {"mb", "g", "ic", "oc", NULL};

struct description {
    int64_t whole[4];
    int64_t sizes[SPATIAL_MAX][SIZE_COUNT];
};

static int64_t *place_of(struct description *description, const char *key)
{
    const char *size = strchr(SIZE_LETTERS, key[0]),
               *axis = key[0] ? strchr(AXIS_LETTERS, key[1]) : NULL;

    if (text_find(whole_keys, key) >= 0)
        return &description->whole[text_find(whole_keys, key)];
    return strlen(key) == 2 && size && axis
               ? &description->sizes[axis - AXIS_LETTERS][size - SIZE_LETTERS]
               : NULL;
}

static int scan(const char *text, struct where where, struct description *description,
                const char **name, struct error *err)
{
    const char *at = text;

    while (*at && *at != 'n') {
        struct where here = {where.file, where.line, where.column + (int)(at - text)};
        size_t letters = strspn(at, "abcdefghijklmnopqrstuvwxyz");
        int64_t *place = place_of(description, text_slice(at, MIN(letters, 3)));
        char *end;

        if (!place || !isdigit((unsigned char)at[letters])) {
            error_describe(err, here, "expected a size such as ic64 or kh3, found '%.20s'", at);
            return error_hinted(
                err, CX_EINPUT,
                "a line looks like mb1ic64ih56oc64kh3ph1; a CSV needs a heading of layer keys");
        }
        *place = strtoll(at + letters, &end, 10);
        if (*place > LAYER_SIZE_MAX)
            return error_at(err, CX_EINPUT, here, "a size is at most %d", LAYER_SIZE_MAX);
        at = end + (*end == '_');
    }
    *name = *at ? value_unquote(text_intern(at + 1)) : "";
    return CX_OK;
}

/* As in benchdnn, a size that only repeats its default, such as sw1, does not make an axis. */
static bool is_used(const int64_t *sizes)
{
    for (enum size size = 0; size < SIZE_COUNT; size++)
        if (sizes[size] != ABSENT && sizes[size] != (size == STRIDE))
            return true;
    return false;
}

/* benchdnn never writes the padding at the far end, so it is deduced from the output's size. If
 * several paddings fit, the one equal to the near padding is preferred, as in a framework. If the
 * output is too large even without padding, the unread end of the input is cut off. */
static void set_padding(struct layer *layer, int i, const int64_t *given, int64_t extent)
{
    int64_t in = given[IN], out = given[OUT], padding = given[PADDING],
            stride = layer->stride.at[i];
    int64_t reach = out == ABSENT ? 0 : (out - 1) * stride + extent;

    /* For a small output benchdnn uses a negative padding, which skips the input's first rows.
     * Skipping its last rows instead is the same work, and every back end can do that. */
    if (padding == ABSENT)
        padding = out == ABSENT ? 0 : MAX((reach - in) / 2, 0);
    int64_t least_end = reach - in - padding, end = padding;
    if (out != ABSENT && (end < least_end || end >= least_end + stride))
        end = MAX(least_end, 0);
    if (out != ABSENT && end >= least_end + stride)
        layer->input.at[2 + i] += least_end;
    layer->padding.at[i] = padding;
    layer->padding_end.at[i] = end;
}

/* In a transposed layer, padding crops the full output down to the stated size. A framework crops
 * both ends equally and then adds output_padding, so that form is preferred where it fits. */
static void set_transposed_padding(struct layer *layer, int i, const int64_t *given, int64_t extent)
{
    int64_t out = given[OUT], padding = given[PADDING], stride = layer->stride.at[i];
    int64_t full = (given[IN] - 1) * stride + extent;

    if (padding == ABSENT)
        padding = out == ABSENT ? 0 : MAX((full - out) / 2, 0);
    int64_t cut = out == ABSENT ? padding : full - padding - out;
    bool even = cut <= padding && padding - cut < MAX(stride, layer->dilation.at[i]);
    layer->padding.at[i] = padding;
    layer->padding_end.at[i] = even ? padding : MAX(cut, 0);
    layer->output_padding.at[i] = layer->padding_end.at[i] - cut;
}

/* False if a size is missing or 0. */
static bool set_axis(struct layer *layer, int i, const int64_t *given)
{
    if (given[IN] < 1 || given[KERNEL] < 1 || given[STRIDE] == 0 || given[OUT] == 0)
        return false;
    layer->input.at[2 + i] = given[IN];
    layer->kernel.at[i] = given[KERNEL];
    layer->stride.at[i] = MAX(given[STRIDE], 1);
    layer->dilation.at[i] = MAX(given[DILATION], 0) + 1;
    int64_t extent = (given[KERNEL] - 1) * layer->dilation.at[i] + 1;
    (layer->transposed ? set_transposed_padding : set_padding)(layer, i, given, extent);
    return true;
}

int benchdnn_parse(const char *text, bool transposed, struct where where, struct layer *layer,
                   const char **name, struct error *err)
{
    struct description d;

    memset(&d, ABSENT, sizeof d);
    TRY(scan(text, where, &d, name, err));
    int first = is_used(d.sizes[0]) ? 0 : is_used(d.sizes[1]) ? 1 : 2, rank = SPATIAL_MAX - first;
    if (d.whole[2] == ABSENT || d.whole[3] == ABSENT)
        return error_at(err, CX_EINPUT, where, "this problem lacks its channels, ic and oc");
    if (first == 0 && is_used(d.sizes[1]) != is_used(d.sizes[2]))
        return error_at(err, CX_EINPUT, where, "a 3D problem gives both h and w, or neither");

    *layer = layer_default();
    layer->input =
        (struct dims){.count = rank + 2, .at = {d.whole[0] == ABSENT ? 2 : d.whole[0], d.whole[2]}};
    layer->filters = d.whole[3];
    layer->groups = MAX(d.whole[1], 1);
    layer->transposed = transposed;
    layer_spread_defaults(layer);
    layer->kernel.count = layer->stride.count = layer->dilation.count = layer->padding.count =
        layer->padding_end.count = rank;
    for (int axis = first; axis < SPATIAL_MAX; axis++)
        if (!set_axis(layer, axis - first, d.sizes[is_used(d.sizes[axis]) ? axis : first]))
            return error_at(err, CX_EINPUT, where,
                            "the %c axis needs an input size and a kernel size, and no size of 0",
                            AXIS_LETTERS[axis]);
    return CX_OK;
}
