#include "backend/cudnn/descriptors.h"

#include "util/mem.h"

int descriptors_add(struct descriptors *owner, cudnnBackendDescriptorType_t type,
                    const struct attribute *attributes, descriptor *made, struct error *err)
{
    TRY(CUDNN(cudnnBackendCreateDescriptor, type, made));
    APPEND(owner->items, owner->count, *made);
    if (!attributes)
        return CX_OK;
    for (; attributes->values; attributes++)
        TRY(CUDNN(cudnnBackendSetAttribute, *made, attributes->name, attributes->type,
                  attributes->count, attributes->values));
    return CUDNN(cudnnBackendFinalize, *made);
}

int descriptors_read_list(struct descriptors *owner, descriptor source,
                          cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                          int64_t room, size_t *first, int64_t *count, struct error *err)
{
    descriptor ignored;

    *first = owner->count;
    *count = 0;
    for (int64_t i = 0; i < room; i++)
        TRY(descriptors_add(owner, type, NULL, &ignored, err));
    if (room)
        TRY(CUDNN(cudnnBackendGetAttribute, source, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, room,
                  count, owner->items + *first));
    *count = MIN(*count, room);
    return CX_OK;
}

int descriptors_read_integer(descriptor source, cudnnBackendAttributeName_t name, int64_t *value,
                             struct error *err)
{
    int64_t count;

    return CUDNN(cudnnBackendGetAttribute, source, name, CUDNN_TYPE_INT64, 1, &count, value);
}

void descriptors_trim(struct descriptors *owner, size_t kept)
{
    while (owner->count > kept)
        cudnnBackendDestroyDescriptor(owner->items[--owner->count]);
    if (!kept) {
        free(owner->items);
        owner->items = NULL;
    }
}
