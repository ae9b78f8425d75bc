#include "experiment/key_help.h"

#include "model/pytorch_names.h"
#include "util/mem.h"
#include "util/names.h"
#include "util/text.h"

int key_unknown(const char *name, struct where where, struct error *err)
{
    static const struct fact other_tools[] = {
        {"deconv", "transposed"},   {"deconvolution", "transposed"}, {"training", "direction"},
        {"shape", "input"},         {"repetitions", "replicates"},   {"samples", "iterations"},
        {"benchmark", "algorithm"},
    };
    SCOPED(names) names = {0};

    EACH_KEY (key) {
        names_add(&names, key->name);
        if (pytorch_key_of(key->name))
            names_add(&names, pytorch_key_of(key->name));
    }
    const char *nearest = text_nearest(names.items, name);
    for (size_t i = 0; i < COUNT_OF(other_tools); i++)
        if (text_equal(other_tools[i].name, name))
            nearest = other_tools[i].value;
    error_describe(err, where, "unknown key '%.80s'", name);
    if (text_equal(name, "padding_mode"))
        return error_hinted(
            err, CX_EINPUT,
            "a layer is padded with zeros; time any other padding as your own code");
    if (nearest)
        return error_hinted(err, CX_EINPUT, "did you mean '%s'?", nearest);
    return error_hinted(err, CX_EINPUT,
                        "convexp --help lists the keys; an argument of your own code is arg.%.40s",
                        name);
}

const char *key_allowed(const struct key *key)
{
    static const char *const by_type[] = {
        [KEY_COUNT] = "a count",
        [KEY_SIZES] = "a size, or one for each dimension",
        [KEY_SHAPE] = "NxCxW, NxCxHxW or NxCxDxHxW",
        [KEY_SHAPES] = "a file",
        [KEY_SWITCH] = "yes, no",
        [KEY_DURATION] = "a duration",
        [KEY_COUNT_OR_DURATION] = "a count, a duration",
        [KEY_BYTES] = "a size in bytes, KiB, MiB or GiB",
        [KEY_PERCENT] = "a percentage",
        [KEY_DATA] = "a .npy file",
        [KEY_DEVICE] = "gpu:N",
        [KEY_BACKEND] = "a --worker name",
        [KEY_NAME] = "a name",
        [KEY_TEXT] = "text",
        [KEY_ARGUMENT] = "a Python literal, or text",
    };
    const char *words = text_join(key->words, ", "), *other = by_type[key->type];

    return text_format("%s%s%s", words, *words && other ? ", " : "", other ? other : "");
}

const char *key_names_with(enum key_flag flag)
{
    SCOPED(names) names = {0};

    EACH_KEY (key)
        if (key->flags & flag)
            names_add(&names, key->name);
    return text_join(names.items, ", ");
}
