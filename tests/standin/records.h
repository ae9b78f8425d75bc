/* What the stand-in remembers of each cuDNN descriptor, since not all of it can be read back. */
#ifndef CX_TESTS_RECORDS_H
#define CX_TESTS_RECORDS_H

#include "standin/standin.h"

struct tensor {
    struct dims shape, strides;
    cudnnDataType_t type;
    int64_t uid, alignment;
};

/* Handed on from tensors to operations, graphs, engines and at last the plan. */
struct description {
    struct tensor tensors[ROLE_COUNT];
    struct window window;
    enum direction direction;
    int64_t engine;
};

struct record {
    cudnnBackendDescriptor_t descriptor;
    cudnnBackendDescriptorType_t type;
    bool has_handle;
    struct tensor tensor;
    struct description description;

    int64_t uids[ROLE_COUNT + 1], uid_count, workspace_bytes;
    void *pointers[ROLE_COUNT + 1], *workspace;
};

/* Breaks the rule of lifetimes if the descriptor is not alive. */
struct record *record_of(cudnnBackendDescriptor_t descriptor);
void handle_require_live(cudnnHandle_t handle);

#endif
