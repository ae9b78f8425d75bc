/* What a program prints under ONEDNN_VERBOSE=1, among whatever else it prints. */
#include <string.h>

#include "spec/shapes/list.h"
#include "util/text.h"

static const char *find(const char *from, const char *end, const char *text)
{
    return memmem(from, (size_t)(end - from), text, strlen(text));
}

static const char *find_layer(const char *from, const char *end)
{
    const char *ordinary = find(from, end, ",convolution,");

    return ordinary ? ordinary : find(from, end, ",deconvolution,");
}

/* The problem is the last field but one, before the time. */
static int read_call(struct shape_list *list, const char *call, const char *end, struct where where)
{
    const char *problem = find(call, end, ",mb"), *grouped = find(call, end, ",g");
    const char *bias = find(call, end, " bia");
    struct layer layer;
    const char *name;

    while (grouped && (grouped + 2 >= end || grouped[2] < '0' || grouped[2] > '9'))
        grouped = find(grouped + 2, end, ",g");
    problem = problem ? problem : grouped;
    const char *after = problem ? find(problem + 1, end, ",") : NULL;
    /* A program that was killed leaves its last line unfinished. */
    if (!after)
        return *end && end[1] ? error_at(list->err, CX_EINPUT, where,
                                         "this convolution's line has no problem description")
                              : CX_OK;
    TRY(benchdnn_parse(text_slice(problem + 1, (size_t)(after - problem - 1)),
                       text_starts_with(call, ",deconvolution,"), where, &layer, &name, list->err));
    layer.bias =
        bias && !text_starts_with(bias + strlen(" bia") + (bias[strlen(" bia")] != 0), "undef");
    return shape_list_add(list, &layer, "", 1, where);
}

/* A training step runs each layer three times, so only one direction's calls are counted. */
int read_verbose_log(struct shape_list *list, const char *text, const char *path)
{
    static const char *const directions[] = {",forward", ",backward_weights,", ",backward_data,",
                                             NULL};

    for (const char *const *direction = directions; *direction && !list->binding->count;
         direction++) {
        const char *line = text;

        for (int number = 1; *line; number++) {
            const char *end = strchrnul(line, '\n'), *call = find(line, end, "_verbose,");

            call = call ? find(call, end, ",exec,") : NULL;
            call = call ? find_layer(call, end) : NULL;
            if (call && find(call, end, *direction))
                TRY(read_call(list, call, end,
                              (struct where){.file = path, .line = number, .column = 1}));
            line = *end ? end + 1 : end;
        }
    }
    return CX_OK;
}
