#include "backend/cudnn/engine.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"

/* The library may be newer than our headers and have more kinds of knob, so a kind is treated as a
 * plain number. The count of kinds is still a safe limit: no engine has nearly that many knobs. */
enum { MOST_KNOBS = CUDNN_KNOB_TYPE_COUNTS, MOST_NOTES = 32 };

struct knob {
    int type;
    int64_t value;
};

static int by_type(const void *left, const void *right)
{
    const struct knob *a = left, *b = right;

    return (a->type > b->type) - (a->type < b->type);
}

static int check_notes(descriptor engine, const struct settings *settings, const char *name,
                       struct error *err)
{
    cudnnBackendNumericalNote_t notes[MOST_NOTES];
    int64_t count = 0;

    TRY(CUDNN(cudnnBackendGetAttribute, engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
              CUDNN_TYPE_NUMERICAL_NOTE, MOST_NOTES, &count, notes));
    for (int64_t i = 0; i < MIN(count, MOST_NOTES); i++) {
        if (notes[i] == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS)
            return error_set(err, CX_EUNSUPPORTED, "%s would round its inputs to a narrower type",
                             name);
        if (notes[i] == CUDNN_NUMERICAL_NOTE_TENSOR_CORE && settings->dtype == DTYPE_F32 &&
            !settings->tf32)
            return error_set(err, CX_EUNSUPPORTED,
                             "%s uses tensor cores, which in f32 needs tf32 = yes", name);
        if (notes[i] == CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC && settings->deterministic)
            return error_set(err, CX_EUNSUPPORTED, "%s is not deterministic", name);
    }
    return CX_OK;
}

static int examine(struct descriptors *scratch, descriptor config, const struct settings *settings,
                   const char **name, struct error *err)
{
    struct knob knobs[MOST_KNOBS];
    int64_t count, index;
    size_t first;

    TRY(descriptors_read_list(scratch, config, CUDNN_ATTR_ENGINECFG_ENGINE,
                              CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1, &first, &count, err));
    descriptor engine = scratch->items[first];
    TRY(descriptors_read_integer(engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, &index, err));
    TRY(descriptors_read_list(scratch, config, CUDNN_ATTR_ENGINECFG_KNOB_CHOICES,
                              CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR, MOST_KNOBS, &first, &count,
                              err));
    for (int64_t i = 0; i < count; i++) {
        descriptor choice = scratch->items[first + (size_t)i];
        int64_t one;

        TRY(CUDNN(cudnnBackendGetAttribute, choice, CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE,
                  CUDNN_TYPE_KNOB_TYPE, 1, &one, &knobs[i].type));
        TRY(descriptors_read_integer(choice, CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, &knobs[i].value,
                                     err));
    }
    qsort(knobs, (size_t)count, sizeof *knobs, by_type);
    *name = text_format("eng%" PRId64, index);
    for (int64_t i = 0; i < count; i++)
        *name = text_format("%s_k%d=%" PRId64, *name, knobs[i].type, knobs[i].value);
    return check_notes(engine, settings, *name, err);
}

int engine_examine(descriptor config, const struct settings *settings, const char **name,
                   struct error *err)
{
    struct descriptors scratch = {0};
    int rc = examine(&scratch, config, settings, name, err);

    descriptors_trim(&scratch, 0);
    return rc;
}

static bool take_number(const char **at, const char *prefix, int64_t *number)
{
    char *end;

    if (!text_starts_with(*at, prefix))
        return false;
    const char *digits = *at + strlen(prefix);
    *number = strtoimax(digits, &end, 10);
    *at = end;
    return end != digits && !isspace((unsigned char)*digits);
}

int engine_from_name(struct descriptors *owner, descriptor graph, const char *name,
                     descriptor *config, struct error *err)
{
    descriptor engine, knobs[MOST_KNOBS];
    int64_t index, count = 0, type, value;
    const char *at = name;
    bool valid = take_number(&at, "eng", &index);

    for (; valid && *at; count++) {
        valid = count < MOST_KNOBS && take_number(&at, "_k", &type) &&
                take_number(&at, "=", &value) && type >= 0 && type <= INT_MAX;
        if (valid)
            TRY(descriptors_add(
                owner, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR,
                ATTRIBUTES(ATTRIBUTE(KNOB_CHOICE_KNOB_TYPE, KNOB_TYPE, 1,
                                     &(cudnnBackendKnobType_t){(cudnnBackendKnobType_t)type}),
                           ATTRIBUTE(KNOB_CHOICE_KNOB_VALUE, INT64, 1, &value)),
                &knobs[count], err));
    }
    if (!valid)
        return error_set(err, CX_EUNSUPPORTED, "'%s' is not an engine's name, such as eng1_k2=4",
                         name);
    TRY(descriptors_add(owner, CUDNN_BACKEND_ENGINE_DESCRIPTOR,
                        ATTRIBUTES(ATTRIBUTE(ENGINE_OPERATION_GRAPH, BACKEND_DESCRIPTOR, 1, &graph),
                                   ATTRIBUTE(ENGINE_GLOBAL_INDEX, INT64, 1, &index)),
                        &engine, err));
    return descriptors_add(owner, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                           ATTRIBUTES(ATTRIBUTE(ENGINECFG_ENGINE, BACKEND_DESCRIPTOR, 1, &engine),
                                      ATTRIBUTE(ENGINECFG_KNOB_CHOICES, BACKEND_DESCRIPTOR, count,
                                                count ? knobs : NULL)),
                           config, err);
}
