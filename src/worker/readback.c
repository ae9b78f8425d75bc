#include "worker/readback.h"

#include "util/mem.h"
#include "util/random.h"

/* Enough to know the share of subnormal numbers to 1%. */
enum { SPOT_CHECKS = 4096 };
/* An index is twice the size of a value, so beyond a quarter of a tensor it is quicker to copy it
 * all. */
enum { WHOLE_FROM_ONE_IN = 4 };

static float note_index(void *context, size_t index)
{
    struct readback *readback = context;

    readback->is_whole |= (readback->count + SPOT_CHECKS) * WHOLE_FROM_ONE_IN > readback->elements;
    if (!readback->is_whole)
        APPEND(readback->indexes, readback->count, index);
    return 0;
}

static float next_value(void *context, size_t index)
{
    struct readback *readback = context;

    (void)index;
    return readback->values[readback->next++];
}

struct operand readback_operand(struct readback *readback)
{
    if (readback->values && readback->is_whole)
        return (struct operand){.values = readback->values};
    return (struct operand){.fetch = readback->values ? next_value : note_index,
                            .context = readback};
}

int readback_fetch(struct readback *readback, const struct tensor_reader *reader, size_t tensor,
                   struct error *err)
{
    uint64_t state = tensor;

    for (size_t i = 0; !readback->is_whole && i < SPOT_CHECKS; i++)
        APPEND(readback->indexes, readback->count, random_below(&state, readback->elements));
    size_t count = readback->is_whole ? readback->elements : readback->count;
    readback->values = malloc(count * sizeof *readback->values);
    if (!readback->values)
        return error_set(err, CX_EUNSUPPORTED, "the host has no room to check the output");
    readback->spot_count = readback->is_whole ? count : SPOT_CHECKS;
    readback->spot_values = readback->values + count - readback->spot_count;
    return readback->is_whole ? reader->read(reader->context, tensor, readback->values, err)
                              : reader->gather(reader->context, tensor, readback->indexes, count,
                                               readback->values, err);
}

void readback_free(struct readback *readback)
{
    free(readback->indexes);
    free(readback->values);
}
