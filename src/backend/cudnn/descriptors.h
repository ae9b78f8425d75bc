/* cuDNN's backend descriptors, made from lists of attributes and freed together. */
#ifndef CX_CUDNN_DESCRIPTORS_H
#define CX_CUDNN_DESCRIPTORS_H

#include "backend/cudnn/status.h"

typedef cudnnBackendDescriptor_t descriptor;

/* Descriptors that refer to each other, and so must live and die together. {0} is empty. */
struct descriptors {
    descriptor *items;
    size_t count;
};

struct attribute {
    cudnnBackendAttributeName_t name;
    cudnnBackendAttributeType_t type;
    int64_t count;
    const void *values; /* NULL ends a list */
};

#define ATTRIBUTE(name, type, count, values)                                                       \
    {                                                                                              \
        CUDNN_ATTR_##name, CUDNN_TYPE_##type, count, values                                        \
    }
#define ATTRIBUTES(...) ((const struct attribute[]){__VA_ARGS__, {0}})

/* Creates, sets and finalises. Without attributes it only creates, for cuDNN to fill in. */
int descriptors_add(struct descriptors *owner, cudnnBackendDescriptorType_t type,
                    const struct attribute *attributes, descriptor *made, struct error *err);
/* Reads an attribute that is a list of descriptors. They are added to `owner` at index `*first`. */
int descriptors_read_list(struct descriptors *owner, descriptor source,
                          cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                          int64_t room, size_t *first, int64_t *count, struct error *err);
int descriptors_read_integer(descriptor source, cudnnBackendAttributeName_t name, int64_t *value,
                             struct error *err);
/* Destroys all but the first `kept`, the newest first. */
void descriptors_trim(struct descriptors *owner, size_t kept);

#endif
